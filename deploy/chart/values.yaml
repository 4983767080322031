image:
  # No image is published: name one in a registry that your cluster can pull from.
  repository: appservice-operator
  # Empty means the chart's appVersion.
  tag: ""
  # Such as sha256:<64 hex digits>. It takes the tag's place.
  digest: ""
  pullPolicy: IfNotPresent

# For the operator's own image, as [{name: registry-login}].
imagePullSecrets: []

# The namespaces to work in, which must exist. The operator then gets Roles in those, and no
# right to the rest of the cluster. Empty means all namespaces.
watchNamespaces: []

sharding:
  # Names of further operators, such as [a, b]. Each works on the AppServices whose label `key` has its
  # name. The main operator then works on those that lack the label. `replicas` and `resources` are each one's.
  shards: []
  key: app.nebula.io/shard

# One replica works at a time; the others wait to take over. All of them serve the webhooks.
replicas: 1

leaderElection:
  # Must stay on with more than one replica. Without it, an upgrade stops the old pod before it starts the new one.
  enabled: true

disruptionBudget:
  # With more than one replica, lets a node drain take one at a time.
  enabled: true

resources:
  requests:
    cpu: 50m
    memory: 192Mi
  limits:
    memory: 512Mi

# As on a pod.
nodeSelector: {}
tolerations: []
affinity: {}
priorityClassName: ""
podLabels: {}
podAnnotations: {}
# Empty means that several replicas prefer different nodes.
topologySpreadConstraints: []

# More flags for the operator, such as [--workers=32].
extraArgs: []

crd:
  # One release owns the CRDs. Turn this off in any other.
  install: true

rbac:
  # Lets Kubernetes' `view` role read AppServices, and `edit` and `admin` write them.
  aggregate: true
  # With aggregate, the groups that may read AppServiceClasses.
  classReaders: ["system:authenticated"]
  # The kinds that classes have as companions, such as {apiGroup: external-secrets.io, resource: externalsecrets}. Whoever
  # may write a class can then make those in any namespace that has one of its apps. For a Role that grants more than the
  # operator has itself, add extraVerbs: [escalate, bind] to the entry for roles.
  companions: []

admissionPolicies:
  # Refuses an adoption by someone who lacks the rights to what is adopted, the deletion of an Orphan app whose
  # workloads would go with it, and the deletion of the CRDs. A release that has nothing else cluster-wide has no policies.
  enabled: true

prometheus:
  # The Prometheus that answers apps' checks, such as http://prometheus.monitoring:9090.
  # Without it, a release that has checks is held.
  url: ""
  # The time limit of one query, and the time between two queries of one check.
  timeout: 10s
  checkInterval: 10s
  # Lets a query in an app's own spec read any series. Off, it reads only those whose label `namespace` is the app's.
  allNamespaces: false
  # Headers for every query, such as {X-Scope-OrgID: team-a}. They show in the operator's arguments, so put no secret here.
  headers: {}
  # The CA of its certificate, from a Secret or a ConfigMap in the operator's namespace.
  # Neither means the public CAs.
  ca:
    secretName: ""
    configMapName: ""
    key: ca.crt
  # A bearer token, from a Secret in the operator's namespace.
  token:
    secretName: ""
    key: token
    # Sends the operator's own ServiceAccount token instead, as kube-rbac-proxy expects. That
    # token carries all of the operator's rights, so the url must be https.
    serviceAccount: false
  # The queries that a check can name as its `metric`, with $app, $namespace and $pods as in a check's own. They may read any series.
  # `requests` counts what the pods have served, for `minRequests`. These two read OpenTelemetry's http.server.request.duration,
  # with the labels `namespace` and `pod`.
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
  # Lets the operator relabel pods, which an AppService's selfHealing needs.
  enabled: false

metrics:
  # Serves /metrics, behind a Service.
  enabled: false
  # HTTPS, for callers bound to the metrics-reader ClusterRole. To check them, the operator gets the
  # cluster-wide right to create TokenReviews and SubjectAccessReviews, even with watchNamespaces.
  # Off means plain HTTP for anyone who can reach the pod.
  secure: true
  port: 8443
  # These three need metrics.enabled. Their labels are for a Prometheus or a Grafana that selects by label.
  serviceMonitor:
    # Has prometheus-operator scrape the operator.
    enabled: false
    # Empty means Prometheus's own.
    interval: ""
    # Turn it off for a Prometheus with enforcedNamespaceLabel or overrideHonorLabels. An app's namespace is then
    # in the label exported_namespace, and the chart's alerts and dashboard read it from there.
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
  enabled: false
  # While no replica answers, Ignore admits an AppService unchecked and without defaults, and Fail
  # refuses it. Neither blocks a deletion.
  failurePolicy: Ignore
  timeoutSeconds: 10
  port: 9443
  # Written into a new AppService: each resource that it does not mention, and the pull Secrets if it names none.
  defaults:
    resources: {}
    imagePullSecrets: []
  certManager:
    # Off means that Helm makes a ten-year certificate, and keeps it across upgrades.
    enabled: false
    # As {kind: ClusterIssuer, name: internal-ca}. Empty means a self-signed Issuer of the release's own.
    issuerRef: {}
