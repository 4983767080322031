{{- /*
deletionPolicy: Orphan takes effect only in a pass, which gives the app a finalizer and takes the owner
references off its children. This refuses a deletion that the garbage collector would act on before that.
*/ -}}
{{- if include "appservice-operator.hasPolicies" . -}}
{{ include "appservice-operator.policy" (dict "root" . "suffix" "orphan") }}
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - apiGroups: [app.nebula.io]
        apiVersions: [v1]
        resources: [appservices]
        operations: [DELETE]
  matchConditions:
    - name: orphans
      expression: oldObject.?spec.?deletionPolicy.orValue('') == 'Orphan'
    # An app that has had this policy from the start has never owned anything.
    - name: was-changed
      expression: dyn(oldObject.metadata).generation > 1
  variables:
    - name: finalizers
      expression: dyn(oldObject.metadata).?finalizers.orValue([])
    # As the API server decides it: the request's options come before the finalizers.
    - name: propagation
      expression: |-
        has(request.options.orphanDependents) ? (request.options.orphanDependents ? 'Orphan' : 'Background')
          : has(request.options.propagationPolicy) ? string(request.options.propagationPolicy)
          : 'orphan' in variables.finalizers ? 'Orphan'
          : 'foregroundDeletion' in variables.finalizers ? 'Foreground' : 'Background'
    # The children go with their namespace anyway. An app that only others' finalizers still hold has let go of them.
    - name: nothingToKeep
      expression: |-
        has(dyn(namespaceObject.metadata).deletionTimestamp) || has(dyn(oldObject.metadata).deletionTimestamp)
          && !variables.finalizers.exists(f, f in ['orphan', 'app.nebula.io/finalizer'])
  validations:
    # The finalizer holds the app, and so its children, until the operator has orphaned them.
    - expression: variables.nothingToKeep || variables.propagation != 'Background' || 'app.nebula.io/finalizer' in variables.finalizers
      message: >-
        the operator has not yet acted on spec.deletionPolicy: Orphan, so the app's workloads would be deleted with it.
        Try again once the operator runs, or delete the app with --cascade=orphan
      reason: Forbidden
    # A foreground deletion waits for no finalizer.
    - expression: |-
        variables.nothingToKeep || variables.propagation != 'Foreground'
          || dyn(oldObject.metadata).?annotations[?'app.nebula.io/orphaned'].orValue('') == dyn(oldObject.metadata).uid
      message: >-
        the app's workloads still have owner references, so a foreground deletion would delete them in spite of
        spec.deletionPolicy: Orphan. Try again once the operator has applied the spec, or delete it with --cascade=orphan
      reason: Forbidden
{{- end }}
