{{- /* Kubernetes folds view into edit, and edit into admin. Status stays the operator's alone. */ -}}
{{- if .Values.rbac.aggregate -}}
{{- $name := include "appservice-operator.fullname" . -}}
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ $name }}-view
  labels:
    {{- include "appservice-operator.labels" . | nindent 4 }}
    rbac.authorization.k8s.io/aggregate-to-view: "true"
rules:
  - apiGroups: [app.nebula.io]
    resources: [appservices, appservices/scale, appservices/status]
    verbs: [get, list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ $name }}-edit
  labels:
    {{- include "appservice-operator.labels" . | nindent 4 }}
    rbac.authorization.k8s.io/aggregate-to-edit: "true"
    rbac.authorization.k8s.io/aggregate-to-admin: "true"
rules:
  - apiGroups: [app.nebula.io]
    resources: [appservices]
    verbs: [create, update, patch, delete, deletecollection]
  - apiGroups: [app.nebula.io]
    resources: [appservices/scale]
    verbs: [update, patch]
{{- end }}
