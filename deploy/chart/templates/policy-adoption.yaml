{{- /*
The operator adopts with its own rights, so whoever lets it must have them too. A policy cannot see what
exists, and a name may be taken later. So it asks about every child that controllers/internal/adoption
could adopt, and of an update only about those that the old spec did not already let it adopt.
*/ -}}
{{- if include "appservice-operator.hasPolicies" . -}}
{{- /* A policy can afford 28 questions to the authorizer. No app has more than 14 kinds, and claims need only one. */ -}}
{{- $questions := 27 -}}
{{ include "appservice-operator.policy" (dict "root" . "suffix" "adoption") }}
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - apiGroups: [app.nebula.io]
        apiVersions: [v1]
        resources: [appservices]
        operations: [CREATE, UPDATE]
  matchConditions:
    - name: adopts
      expression: object.?spec.?adoptionPolicy.orValue('') == 'IfUnowned'
    - name: spec-is-new
      expression: oldObject == null || object.spec != oldObject.spec
  variables:
    # The new app, then the old one if that adopted too. The main process comes first.
    - name: apps
      expression: |-
        [object, oldObject].filter(app, app != null && app.spec.?adoptionPolicy.orValue('') == 'IfUnowned').map(app, {
          'name': dyn(app.metadata.name),
          'spec': dyn(app.spec),
          'processes': dyn([{
            'name': dyn(app.spec.?workloadName.orValue(app.metadata.name)),
            'kind': dyn(app.spec.?workload.orValue(has(app.spec.cronJob) ? 'CronJob' : 'Deployment')),
            'spec': dyn(app.spec)
          }] + app.spec.?processes.orValue([]).map(p, {
            'name': dyn(p.?workloadName.orValue(app.metadata.name + '-' + p.name)),
            'kind': dyn(has(p.cronJob) ? 'CronJob' : 'Deployment'),
            'spec': dyn(p)
          }))
        })
    # For each of those, group/resource/name. A name that is a hash is left empty. A class may add a budget,
    # network policies and a canary.
    - name: children
      expression: |-
        variables.apps.map(app,
          app.processes.map(p, (p.kind == 'CronJob' ? 'batch/' : 'apps/') + p.kind.lowerAscii() + 's/' + p.name)
          + (has(app.spec.backup) && has(app.spec.backup.save) ? ['batch/cronjobs/' + app.name + '-backup'] : [])
          + (has(app.spec.backup) && has(app.spec.backup.restore) ? ['batch/cronjobs/' + app.name + '-restore'] : [])
          + app.processes.filter(p, p.spec.?service.?enabled.orValue(true) && (has(p.spec.port) || has(p.spec.ports) || has(p.spec.service)))
            .map(p, '/services/' + p.spec.?service.?name.orValue(has(p.spec.name) ? p.name : app.name))
          + app.spec.?extraServices.orValue([]).map(service, '/services/' + service.name)
          + ((has(app.spec.port) || has(app.spec.ports) || has(app.spec.service))
            && (has(app.spec.appServiceClassName) || app.spec.?rollout.?canary.hasValue() || app.spec.?rollout.?blueGreen.hasValue())
            ? ['/services/' + app.name + '-canary'] : [])
          + app.processes.filter(p, p.spec.?autoscaling.?maxReplicas.hasValue())
            .map(p, 'autoscaling/horizontalpodautoscalers/' + p.spec.autoscaling.?name.orValue(p.name))
          + app.processes.filter(p, has(p.spec.disruptionBudget) || has(p.spec.appServiceClassName))
            .map(p, 'policy/poddisruptionbudgets/' + p.spec.?disruptionBudget.?name.orValue(p.name))
          + (has(app.spec.network) || has(app.spec.appServiceClassName)
            ? (['', '.aside'] + app.spec.?processes.orValue([]).filter(p, has(p.selectorLabels)).map(p, '.process.' + p.name))
              .map(suffix, 'networking.k8s.io/networkpolicies/' + app.name + suffix) : [])
          + ((has(app.spec.ingress) ? [app.spec.ingress] : []) + app.spec.?extraIngresses.orValue([]))
            .map(ingress, 'networking.k8s.io/ingresses/' + ingress.?name.orValue(app.name))
          + (has(app.spec.route) ? ['gateway.networking.k8s.io/httproutes/' + app.spec.route.?name.orValue(app.name)] : [])
          + (has(app.spec.monitoring) ? ['monitoring.coreos.com/servicemonitors/' + app.name] : [])
          + (has(app.spec.verticalAutoscaling) ? ['autoscaling.k8s.io/verticalpodautoscalers/' + app.name] : [])
          + (app.spec.?serviceAccount.?create.orValue(false) ? ['/serviceaccounts/' + app.spec.?pod.?serviceAccountName.orValue(app.name)] : [])
          + (has(app.spec.configFiles) ? ['/configmaps/'] : [])
          + app.spec.?storage.orValue([]).filter(claim, !claim.?perPod.orValue(false))
            .map(claim, '/persistentvolumeclaims/' + app.name + '-' + claim.name))
    - name: added
      expression: |-
        variables.children[0].filter(child, size(variables.children) == 1 || !(child in variables.children[1]))
          .map(child, string(child).split('/', 3))
    # With more children than questions, it asks about their kinds. So it does for a name that the operator would cut and hash.
    - name: targets
      expression: |-
        2 * size(variables.added) <= {{ $questions }}
          ? variables.added.map(c, [c[0], c[1], size(c[2]) > (c[1] == 'cronjobs' ? 52 : 63) ? '' : c[2]])
          : ['deployments', 'statefulsets', 'daemonsets', 'cronjobs', 'services', 'horizontalpodautoscalers', 'poddisruptionbudgets',
            'networkpolicies', 'ingresses', 'httproutes', 'servicemonitors', 'verticalpodautoscalers', 'serviceaccounts', 'configmaps',
            'persistentvolumeclaims'].map(resource, variables.added.filter(c, c[1] == resource))
            .filter(all, size(all) > 0).map(all, [all[0][0], all[0][1], ''])
    # The operator never deletes a claim.
    - name: rights
      expression: |-
        variables.targets.map(t, {'verb': 'patch', 'group': string(t[0]), 'resource': string(t[1]), 'name': string(t[2])})
        + variables.targets.filter(t, t[1] != 'persistentvolumeclaims')
          .map(t, {'verb': 'delete', 'group': string(t[0]), 'resource': string(t[1]), 'name': string(t[2])})
    - name: refusals
      expression: |-
        variables.rights.map(r, 'spec.adoptionPolicy: IfUnowned takes the right to patch and delete what the app could adopt, and you may not '
          + r.verb + (r.name == '' ? ' all ' + r.resource : ' ' + r.resource + '/' + r.name)
          + ' in namespace ' + request.namespace + '. Get that right, or remove spec.adoptionPolicy')
  # One expression may ask only twice, so each right has its own.
  validations:
    {{- range until $questions }}
    {{- $right := printf "variables.rights[%d]" . }}
    - expression: |-
        size(variables.rights) <= {{ . }} || authorizer.group({{ $right }}.group).resource({{ $right }}.resource)
          .namespace(request.namespace).name({{ $right }}.name).check({{ $right }}.verb).allowed()
      messageExpression: string(variables.refusals[{{ . }}])
      reason: Forbidden
    {{- end }}
{{- end }}
