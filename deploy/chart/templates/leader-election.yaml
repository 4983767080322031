{{- if .Values.leaderElection.enabled -}}
{{- $rules := list
  (dict "apiGroups" (list "coordination.k8s.io") "resources" (list "leases") "verbs" (list "get" "create" "update"))
  (dict "apiGroups" (list "" "events.k8s.io") "resources" (list "events") "verbs" (list "create" "patch")) -}}
{{- include "appservice-operator.grant" (dict "root" . "suffix" "-leader-election" "rules" $rules "namespace" .Release.Namespace) }}
{{- end }}
