# Each new pod template runs the migration, and is then tried on one extra pod, then on four until
# `kubectl appservice promote checkout`. The check needs the operator's --prometheus-url.
apiVersion: app.nebula.io/v1
kind: AppService
metadata:
  name: checkout
spec:
  image: registry.example.com/checkout:1.4.0
  replicas: 4
  port: 8080
  hooks:
    preDeploy:
      command: [checkout, migrate]
  rollout:
    autoRollback: true
    canary:
      steps:
        - {weight: 10, hold: 5m}
        - {weight: 50}
      checks:
        - name: error-rate
          max: 0.01
          query: |
            (sum(rate(http_requests_total{namespace=$namespace, pod=~$pods, code=~"5.."}[1m])) or vector(0))
              / sum(rate(http_requests_total{namespace=$namespace, pod=~$pods}[1m]))
