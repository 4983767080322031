# Helm refuses an unknown or mistyped value by name. Object names here and in the docs are those of a
# release named appservice-operator. A release named shop gives shop-appservice-operator.

image:
  # A released chart names its own image. In a checkout, name one that your cluster can pull.
  repository: appservice-operator
  # Empty means the chart's appVersion.
  tag: ""
  # Such as sha256:<64 hex digits>. It takes the tag's place.
  digest: ""
  pullPolicy: IfNotPresent

# Secrets in the operator's namespace for pulling its own image, as [{name: registry-login}].
imagePullSecrets: []

# The namespaces to work in, which must exist. The operator then gets Roles in those and one in its own
# for its Lease, and no right to the rest of the cluster but that of metrics.secure. It cannot use classes,
# and holds an app that names one. Empty means all namespaces.
watchNamespaces: []

sharding:
  # Names of further operators, such as [a, b]. Each works on the AppServices whose label `key` has its
  # name. The main operator then works on those that lack the label, and serves the webhooks for all.
  # Each shard has its own Deployment, Lease and disruption budget, with the main operator's replicas,
  # resources and placement. The metrics Service covers them all.
  shards: []
  # A shard that takes an app copies this label to the app's children, and names itself in the app's annotation
  # app.nebula.io/taken-by, which costs one more write. Any other key is copied as app.nebula.io/shard-<hash>.
  key: app.nebula.io/shard

# One replica works at a time; the others wait to take over. All of them serve the webhooks.
replicas: 1

leaderElection:
  # Must stay on with more than one replica. Without it, an upgrade stops the old pod before it starts the new one.
  enabled: true

disruptionBudget:
  # With more than one replica, lets a node drain take one at a time.
  enabled: true

# The memory limit is also the operator's GOMEMLIMIT. docs/performance.md says what takes memory.
# Unless GOGC is set, the heap grows by 22 MiB between two collections, but by at least 30% and at most 100%.
resources:
  requests:
    cpu: 50m
    memory: 192Mi
  limits:
    memory: 512Mi

# For the operator's pods, as on any pod.
nodeSelector: {}
tolerations: []
affinity: {}
priorityClassName: ""
podLabels: {}
podAnnotations: {}
# Empty means that several replicas prefer different nodes.
topologySpreadConstraints: []

# More flags for the operator, such as [--workers=32]. Its --help lists them.
extraArgs: []

crd:
  # One release owns the CRDs. Turn this off in any other.
  install: true

rbac:
  # Lets Kubernetes' `view` role read AppServices, and `edit` and `admin` write and scale them, but not
  # write their status. Turn it off to grant these rights yourself.
  aggregate: true
  # With aggregate, the groups that may read AppServiceClasses.
  classReaders: ["system:authenticated"]
  # The kinds that classes have as companions, such as {apiGroup: external-secrets.io, resource: externalsecrets}. Whoever
  # may write a class can then make those in any namespace that has one of its apps. For a Role that grants more than the
  # operator has itself, add extraVerbs: [escalate, bind] to the entry for roles.
  companions: []

admissionPolicies:
  # Refuses an adoption by someone who lacks the rights to what is adopted, the deletion of an Orphan app whose
  # workloads would go with it, and the deletion of the CRDs. The policies are cluster-wide objects, and cover the
  # watched namespaces. A release that has nothing else cluster-wide has none.
  #
  # A policy cannot see which objects exist, and a name may be taken later. So the one for adoption asks for the
  # right to patch and delete every child that the spec describes and that could be adopted:
  # - An update is asked only about the children that it adds, so a new image, scaling and the plugin's commands
  #   need no further right. What has been adopted stays the app's.
  # - A right to those names is enough. It takes the right to the whole kind for the ConfigMap of configFiles, for a
  #   name of over 63 characters (52 for a CronJob), and when one request adds more than 13 children.
  # - Claims need only patch, as the operator deletes none.
  # - An app with a class is also asked about the budget, the network policies and the canary's Services that
  #   a class can add.
  enabled: true

prometheus:
  # The Prometheus that answers apps' checks, such as http://prometheus.monitoring:9090. An app cannot name another.
  # Without it, a release that has checks is held. An answer may take up to 2 MiB.
  url: ""
  # The time limit of one query, and the time between two queries of one check.
  timeout: 10s
  checkInterval: 10s
  # Lets a query in an app's own spec read any series. Off, it reads only those whose label `namespace` is the app's.
  # On, whoever may write an AppService can read any series, through the value in its status.
  allNamespaces: false
  # Headers for every query, such as {X-Scope-OrgID: team-a}. They show in the operator's arguments, so put no secret here.
  headers: {}
  # The CA of its certificate, from a Secret or a ConfigMap in the operator's namespace.
  # Neither means the public CAs.
  ca:
    secretName: ""
    configMapName: ""
    key: ca.crt
  # A bearer token, from a Secret in the operator's namespace. A changed token is read without a restart.
  token:
    secretName: ""
    key: token
    # Sends the operator's own ServiceAccount token instead, as kube-rbac-proxy expects. That
    # token carries all of the operator's rights, so the url must be https.
    serviceAccount: false
  # The queries that a check can name as its `metric`, with $app, $namespace and $pods as in a check's own. They may read any series.
  # `requests` counts what the pods have served, for `minRequests`. These two read OpenTelemetry's http.server.request.duration,
  # with the labels `namespace` and `pod`. Replace them if your apps report otherwise, or add your own:
  #   failed-orders:
  #     query: sum(rate(orders_failed_total{namespace=$namespace, pod=~$pods}[2m]))
  #     requests: sum(orders_total{namespace=$namespace, pod=~$pods})
  metrics:
    error-rate:
      query: >-
        (sum(rate(http_server_request_duration_seconds_count{namespace=$namespace, pod=~$pods, http_response_status_code=~"5.."}[2m])) or vector(0))
        / sum(rate(http_server_request_duration_seconds_count{namespace=$namespace, pod=~$pods}[2m]))
      requests: sum(http_server_request_duration_seconds_count{namespace=$namespace, pod=~$pods})
    latency-p99:
      query: histogram_quantile(0.99, sum by (le) (rate(http_server_request_duration_seconds_bucket{namespace=$namespace, pod=~$pods}[2m])))
      requests: sum(http_server_request_duration_seconds_count{namespace=$namespace, pod=~$pods})

notifications:
  # A Secret in the operator's namespace, with the destinations that an app's `notify` can name:
  # destinations: [{name: team-shop, format: Slack or CloudEvents, url: ..., namespaces: [shop]}]
  secretName: ""
  key: notifications.yaml

generatedSecrets:
  # Lets the operator create and patch Secrets, which an AppService's generatedSecrets need.
  enabled: false

selfHealing:
  # Turns on apps' selfHealing, and grants the right to patch pods, which it needs to relabel them.
  enabled: false

metrics:
  # Serves /metrics, behind the Service appservice-operator-metrics.
  enabled: false
  # HTTPS with a self-signed certificate, for callers that send the token of a ServiceAccount which is bound
  # to the ClusterRole appservice-operator-metrics-reader. To check them, the operator gets the
  # cluster-wide right to create TokenReviews and SubjectAccessReviews, even with watchNamespaces.
  # Off means plain HTTP for anyone who can reach the pod.
  secure: true
  # On the pod and on the Service.
  port: 8443
  # These three need metrics.enabled. Their labels are for a Prometheus or a Grafana that selects by label.
  serviceMonitor:
    # Has prometheus-operator scrape the operator. It needs no binding of yours.
    enabled: false
    # Empty means Prometheus's own.
    interval: ""
    # Turn it off for a Prometheus with enforcedNamespaceLabel or overrideHonorLabels. An app's namespace is then
    # in the label exported_namespace, and the chart's alerts and dashboard read it from there. Route alerts by that label.
    # An app's own monitoring.alerts then stay silent.
    honorLabels: true
    labels: {}
  alerts:
    # A PrometheusRule for all apps. An app's own monitoring.alerts would then fire twice.
    enabled: false
    labels: {}
  dashboard:
    # A ConfigMap for Grafana's sidecar.
    enabled: false
    labels:
      grafana_dashboard: "1"

webhook:
  # Checks an AppService as it is applied, and fills in `defaults`. Everything else works without it.
  # The check runs on a new app and on a changed spec. It dry-runs the app's children, and refuses the spec if one is
  # invalid. It only warns of a quota, a missing CRD, a taken name, a missing ConfigMap or Secret, an untagged or
  # `latest` image, or a risky spec. Pausing or stopping is never refused. No webhook is called for an app that is
  # being deleted, or outside watchNamespaces.
  enabled: false
  # While no replica answers, Ignore admits an AppService unchecked and without defaults, and Fail
  # refuses new apps and changed specs. Neither blocks a deletion.
  failurePolicy: Ignore
  # From 1 to 30.
  timeoutSeconds: 10
  # The API server must be able to reach the operator's pods on this port.
  port: 9443
  # Written into a new AppService, unless it names a class.
  defaults:
    # The main container's requests and limits for each resource that the app does not mention,
    # as {requests: {cpu: 50m, memory: 64Mi}}.
    resources: {}
    # For an app that names none, as [{name: login}]. The Secrets must be in the app's namespace.
    imagePullSecrets: []
  certManager:
    # Takes the certificate from cert-manager. The operator loads a renewed one without a restart.
    # Off means that Helm makes a ten-year certificate, and keeps it across upgrades. To renew that, delete
    # the Secret appservice-operator-webhook-tls, upgrade, and restart the operator.
    enabled: false
    # As {kind: ClusterIssuer, name: internal-ca}. Empty means a self-signed Issuer of the release's own.
    issuerRef: {}
