{{- /*
Recreate is refused beside rollingUpdate, and Helm 4's server-side apply removes only what Helm owns, even
given a null. So where the API server has defaulted that field, this hook first applies the Deployment as it
is, which changes nothing but makes the field Helm's. The upgrade itself then drops it, and these annotations.
*/ -}}
{{- if not .Values.leaderElection.enabled -}}
{{- range (include "appservice-operator.operators" . | fromYaml).operators -}}
{{- $live := lookup "apps/v1" "Deployment" $.Release.Namespace .name -}}
{{- range dig "metadata" "managedFields" list $live -}}
{{- $owned := dig "fieldsV1" "f:spec" "f:strategy" "f:rollingUpdate" nil . -}}
{{- if and (hasPrefix "helm" .manager) (eq .operation "Apply") $live.spec.strategy.rollingUpdate (not $owned) }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ $live.metadata.name }}
  namespace: {{ $.Release.Namespace | quote }}
  labels: {{ toJson $live.metadata.labels }}
  annotations:
    meta.helm.sh/release-name: {{ $.Release.Name | quote }}
    meta.helm.sh/release-namespace: {{ $.Release.Namespace | quote }}
    helm.sh/hook: pre-upgrade
    # By default, Helm would delete the Deployment first.
    helm.sh/hook-delete-policy: hook-failed
spec: {{ toJson $live.spec }}
{{- end -}}
{{- end -}}
{{- end -}}
{{- end }}
