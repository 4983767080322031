{{- $rules := (.Files.Get "files/role.yaml" | fromYaml).rules | required "files/role.yaml has no rules: run `make manifests`" -}}
{{- if .Values.selfHealing.enabled -}}
{{- $rules = append $rules (dict "apiGroups" (list "") "resources" (list "pods") "verbs" (list "patch")) -}}
{{- end -}}
{{- if (.Values.generatedSecrets).enabled -}}
{{- $rules = append $rules (dict "apiGroups" (list "") "resources" (list "secrets") "verbs" (list "create" "patch")) -}}
{{- end -}}
{{- range .Values.rbac.companions -}}
{{- $verbs := concat (list "get" "list" "watch" "create" "patch" "delete") (.extraVerbs | default list) -}}
{{- $rules = append $rules (dict "apiGroups" (list (.apiGroup | default "")) "resources" (list .resource) "verbs" $verbs) -}}
{{- end -}}
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ include "appservice-operator.fullname" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "appservice-operator.labels" . | nindent 4 }}
{{- range .Values.watchNamespaces | default (list "") }}
{{- include "appservice-operator.grant" (dict "root" $ "suffix" "" "rules" $rules "namespace" .) }}
{{- end }}
