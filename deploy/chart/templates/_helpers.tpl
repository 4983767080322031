{{/*
The name of the release's objects. A name over 47 characters is cut and given a hash, which keeps long
releases apart and leaves room for a suffix of 16 within Kubernetes' 63.
*/}}
{{- define "appservice-operator.fullname" -}}
{{- $name := ternary .Release.Name (printf "%s-%s" .Release.Name .Chart.Name) (contains .Chart.Name .Release.Name) -}}
{{- if gt (len $name) 47 -}}
{{- printf "%s-%s" (regexReplaceAll "[-.]+$" (trunc 38 $name) "") (sha256sum $name | trunc 8) -}}
{{- else -}}
{{- $name -}}
{{- end -}}
{{- end }}

{{- define "appservice-operator.selectorLabels" -}}
app.kubernetes.io/name: {{ .Chart.Name }}
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "appservice-operator.labels" -}}
{{ include "appservice-operator.selectorLabels" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
helm.sh/chart: {{ printf "%s-%s" .Chart.Name .Chart.Version | replace "+" "_" | trunc 63 | quote }}
{{- end }}

{{/*
The start of a Service's name. Unlike a release's, it must begin with a letter and hold no dot.
*/}}
{{- define "appservice-operator.servicePrefix" -}}
{{- $name := include "appservice-operator.fullname" . -}}
{{- ternary $name (printf "%s-%s" .Chart.Name (sha256sum $name | trunc 8)) (regexMatch "^[a-z][-a-z0-9]*$" $name) -}}
{{- end }}

{{- define "appservice-operator.image" -}}
{{- with .Values.image -}}
{{- if .digest }}{{ .repository }}@{{ .digest }}{{ else }}{{ .repository }}:{{ .tag | default $.Chart.AppVersion }}{{ end -}}
{{- end -}}
{{- end }}

{{/*
Helm's Secret and cert-manager's have different names, so that neither inherits the other's.
*/}}
{{- define "appservice-operator.webhookSecret" -}}
{{ include "appservice-operator.fullname" . }}-webhook-{{ ternary "issued" "tls" .Values.webhook.certManager.enabled }}
{{- end }}

{{/*
webhook.defaults as JSON, or nothing if it sets nothing.
*/}}
{{- define "appservice-operator.appDefaults" -}}
{{- $set := dict -}}
{{- range $key, $value := .Values.webhook.defaults -}}
{{- if $value }}{{ $_ := set $set $key $value }}{{ end -}}
{{- end -}}
{{- if $set }}{{ toJson $set }}{{ end -}}
{{- end }}

{{/*
The operator's volumes, as a map from name to source. Each is mounted at /etc/<name>. Takes `root` and `webhook`.
*/}}
{{- define "appservice-operator.volumes" -}}
{{- if .webhook }}
webhook-certificate:
  secret:
    secretName: {{ include "appservice-operator.webhookSecret" .root }}
{{- end }}
{{- with .root.Values.notifications }}
{{- if .secretName }}
notifications:
  secret:
    secretName: {{ quote .secretName }}
    items: [{key: {{ .key | default "notifications.yaml" | quote }}, path: notifications.yaml}]
    optional: true
{{- end }}
{{- end }}
{{- range $file := list "ca" "token" }}
{{- $from := get $.root.Values.prometheus $file }}
{{- if or $from.secretName $from.configMapName }}
prometheus-{{ $file }}:
  {{- if $from.secretName }}
  secret:
    secretName: {{ quote $from.secretName }}
  {{- else }}
  configMap:
    name: {{ quote $from.configMapName }}
  {{- end }}
    items: [{key: {{ quote $from.key }}, path: {{ $file }}}]
{{- end }}
{{- end }}
{{- end }}

{{/*
The flags for the values under `prometheus`.
*/}}
{{- define "appservice-operator.prometheusArgs" -}}
- {{ printf "--prometheus-url=%s" .url | quote }}
- --prometheus-timeout={{ .timeout }}
- --check-interval={{ .checkInterval }}
{{- if .allNamespaces }}
- --prometheus-all-namespaces
{{- end }}
{{- with .metrics }}
- {{ printf "--prometheus-metrics=%s" (toJson .) | quote }}
{{- end }}
{{- range $name, $value := .headers }}
- {{ printf "--prometheus-header=%s: %s" $name $value | quote }}
{{- end }}
{{- if or .ca.secretName .ca.configMapName }}
- --prometheus-ca-file=/etc/prometheus-ca/ca
{{- end }}
{{- if .token.secretName }}
- --prometheus-token-file=/etc/prometheus-token/token
{{- else if .token.serviceAccount }}
- --prometheus-token-file=/var/run/secrets/kubernetes.io/serviceaccount/token
{{- end }}
{{- end }}
