image:
  # No image is published: name one in a registry that your cluster can pull from.
  repository: appservice-operator
  # Empty means the chart's appVersion.
  tag: ""
  pullPolicy: IfNotPresent

# One replica works at a time; the others wait to take over.
replicas: 1

leaderElection:
  # Must stay on with more than one replica.
  enabled: true

resources:
  requests:
    cpu: 50m
    memory: 128Mi
  limits:
    memory: 512Mi
