{{- if include "appservice-operator.hasPolicies" . -}}
{{ include "appservice-operator.policy" (dict "root" . "suffix" "protect-crds") }}
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - apiGroups: [apiextensions.k8s.io]
        apiVersions: [v1]
        resources: [customresourcedefinitions]
        operations: [DELETE]
  # Not resourceNames, as the request to delete a collection has no name.
  matchConditions:
    - name: ours
      expression: oldObject.metadata.name in ['appservices.app.nebula.io', 'appserviceclasses.app.nebula.io']
  validations:
    - expression: oldObject.metadata.?annotations[?'app.nebula.io/allow-deletion'].orValue('') == 'true'
      messageExpression: |-
        'deleting this CRD would delete every ' + oldObject.spec.names.kind + ' in the cluster. '
        + 'To remove only the operator: kubectl delete -f install.yaml -l app.kubernetes.io/name=appservice-operator, or helm uninstall. '
        + 'To remove the CRDs too, delete the apps and run make uninstall, or first: kubectl annotate crd '
        + oldObject.metadata.name + ' app.nebula.io/allow-deletion=true'
      reason: Forbidden
{{- end }}
