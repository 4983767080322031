{{- if .Values.webhook.enabled -}}
{{- $name := include "appservice-operator.fullname" . -}}
{{- $service := printf "%s-webhook" (include "appservice-operator.servicePrefix" .) -}}
{{- $host := printf "%s.%s.svc" $service .Release.Namespace -}}
{{- $secret := include "appservice-operator.webhookSecret" . -}}
{{- $certManager := .Values.webhook.certManager -}}
{{- $caBundle := "" -}}
apiVersion: v1
kind: Service
metadata:
  name: {{ $service }}
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "appservice-operator.labels" . | nindent 4 }}
    app.kubernetes.io/component: webhook
spec:
  selector:
    {{- include "appservice-operator.selectorLabels" . | nindent 4 }}
  ports:
    - name: webhook
      port: 443
      targetPort: webhook

{{- if $certManager.enabled }}
{{- if not $certManager.issuerRef }}
---
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  name: {{ $name }}
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "appservice-operator.labels" . | nindent 4 }}
spec:
  selfSigned: {}
{{- end }}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: {{ $name }}
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "appservice-operator.labels" . | nindent 4 }}
spec:
  secretName: {{ $secret }}
  dnsNames: [{{ $host }}]
  issuerRef:
    {{- $certManager.issuerRef | default (dict "kind" "Issuer" "name" $name) | toYaml | nindent 4 }}

{{- else }}
{{- /* A new certificate on each upgrade would fail calls until the kubelet refreshed the pods' copy. */}}
{{- $data := (lookup "v1" "Secret" .Release.Namespace $secret).data | default dict }}
{{- if not (and (get $data "ca.crt") (get $data "tls.crt") (get $data "tls.key")) }}
{{- $ca := genCA "appservice-operator-ca" 3650 }}
{{- $cert := genSignedCert $service nil (list $host) 3650 $ca }}
{{- $data = dict "ca.crt" (b64enc $ca.Cert) "tls.crt" (b64enc $cert.Cert) "tls.key" (b64enc $cert.Key) }}
{{- end }}
{{- $caBundle = get $data "ca.crt" }}
---
apiVersion: v1
kind: Secret
metadata:
  name: {{ $secret }}
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "appservice-operator.labels" . | nindent 4 }}
type: kubernetes.io/tls
data:
  {{- toYaml $data | nindent 2 }}
{{- end }}

{{- range $verb, $kind := dict "mutate" "Mutating" "validate" "Validating" }}
---
apiVersion: admissionregistration.k8s.io/v1
kind: {{ $kind }}WebhookConfiguration
metadata:
  name: {{ $name }}
  labels:
    {{- include "appservice-operator.labels" $ | nindent 4 }}
  {{- if $certManager.enabled }}
  annotations:
    cert-manager.io/inject-ca-from: {{ $.Release.Namespace }}/{{ $name }}
  {{- end }}
webhooks:
  - name: {{ $verb }}.appservices.app.nebula.io
    admissionReviewVersions: [v1]
    sideEffects: None
    failurePolicy: {{ $.Values.webhook.failurePolicy }}
    timeoutSeconds: {{ $.Values.webhook.timeoutSeconds }}
    clientConfig:
      service:
        name: {{ $service }}
        namespace: {{ $.Release.Namespace | quote }}
        path: /{{ $verb }}-appservice
      {{- with $caBundle }}
      caBundle: {{ . }}
      {{- end }}
    rules:
      - apiGroups: [app.nebula.io]
        apiVersions: [v1]
        resources: [appservices]
        scope: Namespaced
        operations: {{ ternary "[CREATE]" "[CREATE, UPDATE]" (eq $verb "mutate") }}
    {{- if eq $verb "validate" }}
    {{- /* Removing a finalizer is an update, and a webhook that is down must not block it. */}}
    matchConditions:
      - name: not-being-deleted
        expression: "!has(object.metadata.deletionTimestamp)"
      - name: spec-is-new
        expression: request.operation == 'CREATE' || object.spec != oldObject.spec
    {{- end }}
    {{- with $.Values.watchNamespaces }}
    namespaceSelector:
      matchExpressions:
        - key: kubernetes.io/metadata.name
          operator: In
          values: {{ toJson . }}
    {{- end }}
{{- end }}
{{- end }}
