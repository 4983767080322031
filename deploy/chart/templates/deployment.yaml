{{- range $i, $operator := (include "appservice-operator.operators" . | fromYaml).operators -}}
{{- if $i }}
---
{{ end -}}
{{- with $ -}}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ $operator.name }}
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- $operator.labels | nindent 4 }}
spec:
  replicas: {{ .Values.replicas }}
  strategy:
    {{- if .Values.leaderElection.enabled }}
    # Spelled out, as a server-side apply of Recreate cannot remove what the API server has defaulted.
    type: RollingUpdate
    rollingUpdate: {maxSurge: 25%, maxUnavailable: 25%}
    {{- else }}
    # With no Lease, an old and a new pod would both work.
    type: Recreate
    {{- end }}
  selector:
    matchLabels:
      {{- $operator.selectorLabels | nindent 6 }}
  template:
    metadata:
      labels:
        {{- $operator.labels | nindent 8 }}
        {{- with include "appservice-operator.sharedLabel" . }}
        {{ . }}
        {{- end }}
        {{- with .Values.podLabels }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
      {{- with .Values.podAnnotations }}
      annotations:
        {{- toYaml . | nindent 8 }}
      {{- end }}
    spec:
      serviceAccountName: {{ include "appservice-operator.fullname" . }}
      securityContext:
        runAsNonRoot: true
        seccompProfile:
          type: RuntimeDefault
      {{- range $field := list "imagePullSecrets" "nodeSelector" "tolerations" "affinity" "priorityClassName" "topologySpreadConstraints" }}
      {{- with get $.Values $field }}
      {{- dict $field . | toYaml | nindent 6 }}
      {{- end }}
      {{- end }}
      {{- if and (gt (int .Values.replicas) 1) (not .Values.topologySpreadConstraints) }}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              {{- $operator.selectorLabels | nindent 14 }}
      {{- end }}
      containers:
        - name: operator
          image: {{ include "appservice-operator.image" . | quote }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          args:
            - --leader-elect={{ .Values.leaderElection.enabled }}
            - --health-probe-bind-address=:8081
            {{- with .Values.watchNamespaces }}
            - --watch-namespaces={{ join "," . }}
            {{- end }}
            {{- with $operator.apps }}
            - --watch-label-selector={{ . }}
            {{- end }}
            {{- if .Values.selfHealing.enabled }}
            - --self-healing
            {{- end }}
            {{- if .Values.metrics.enabled }}
            - --metrics-bind-address=:{{ .Values.metrics.port }}
            - --metrics-secure={{ .Values.metrics.secure }}
            {{- end }}
            {{- if $operator.webhook }}
            - --webhook-bind-address=:{{ .Values.webhook.port }}
            - --webhook-cert-dir=/etc/webhook-certificate
            {{- with include "appservice-operator.appDefaults" . }}
            - {{ printf "--app-defaults=%s" . | quote }}
            {{- end }}
            {{- end }}
            {{- if .Values.prometheus.url }}
            {{- include "appservice-operator.prometheusArgs" .Values.prometheus | nindent 12 }}
            {{- end }}
            {{- if (.Values.notifications).secretName }}
            - --notifications-file=/etc/notifications/notifications.yaml
            {{- end }}
            {{- range .Values.extraArgs }}
            - {{ quote . }}
            {{- end }}
          env:
            # Go collects garbage harder as it nears the limit. With no limit, this is the node's memory.
            - name: GOMEMLIMIT
              valueFrom:
                resourceFieldRef:
                  resource: limits.memory
                  divisor: "1"
          ports:
            - name: probes
              containerPort: 8081
            {{- if .Values.metrics.enabled }}
            - name: metrics
              containerPort: {{ .Values.metrics.port }}
            {{- end }}
            {{- if $operator.webhook }}
            - name: webhook
              containerPort: {{ .Values.webhook.port }}
            {{- end }}
          livenessProbe:
            httpGet:
              path: /healthz
              port: probes
          readinessProbe:
            httpGet:
              path: /readyz
              port: probes
          {{- with .Values.resources }}
          resources:
            {{- toYaml . | nindent 12 }}
          {{- end }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          {{- with include "appservice-operator.volumes" (dict "root" . "webhook" $operator.webhook) | fromYaml }}
          volumeMounts:
            {{- range $name, $_ := . }}
            - name: {{ $name }}
              mountPath: /etc/{{ $name }}
              readOnly: true
            {{- end }}
      volumes:
        {{- range $name, $source := . }}
        - name: {{ $name }}
          {{- toYaml $source | nindent 10 }}
        {{- end }}
          {{- end }}
{{- end }}
{{- end }}
