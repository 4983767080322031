{{/*
"true" if the release has admission policies. They are cluster-wide, so a release that has nothing else
cluster-wide goes without: its installer may have no right to make them. --reuse-values leaves the value unset.
*/}}
{{- define "appservice-operator.hasPolicies" -}}
{{- with .Values -}}
{{- $clusterWide := or (not .watchNamespaces) .crd.install .rbac.aggregate .webhook.enabled (and .metrics.enabled .metrics.secure) -}}
{{- if and $clusterWide (dig "enabled" true (.admissionPolicies | default dict)) }}true{{ end -}}
{{- end -}}
{{- end }}

{{/*
The binding of a ValidatingAdmissionPolicy, then that policy up to its spec. Takes `root` and `suffix`.
The names include the namespace, in which alone a release's name is unique.
*/}}
{{- define "appservice-operator.policy" -}}
{{- $name := printf "%s-%s.%s" (include "appservice-operator.fullname" .root) .suffix .root.Release.Namespace -}}
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: {{ $name }}
  labels:
    {{- include "appservice-operator.labels" .root | nindent 4 }}
spec:
  policyName: {{ $name }}
  validationActions: [Deny]
  {{- with .root.Values.watchNamespaces }}
  matchResources:
    namespaceSelector:
      matchExpressions:
        - key: kubernetes.io/metadata.name
          operator: In
          values: {{ toJson . }}
  {{- end }}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: {{ $name }}
  labels:
    {{- include "appservice-operator.labels" .root | nindent 4 }}
{{- end }}
