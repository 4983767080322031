# Each new pod template runs the migration. Then only requests with the header reach it, until
# `kubectl appservice promote checkout`, and then a tenth of all, beside one more pod of the worker.
# The checks need the operator's --prometheus-url, and the app's HTTP metrics from OpenTelemetry.
apiVersion: app.nebula.io/v1
kind: AppService
metadata:
  name: checkout
spec:
  image: registry.example.com/checkout:1.4.0
  replicas: 4
  port: 8080
  route:
    parentRefs: [{name: public}]
  processes:
    - {name: worker, command: [checkout, work], replicas: 4}
  hooks:
    preDeploy:
      command: [checkout, migrate]
  notify: [team-checkout]
  rollout:
    autoRollback: true
    canary:
      header: {name: X-Canary, value: always}
      processes: [worker]
      steps:
        - {weight: 0}
        - {weight: 10, hold: 5m}
      checks:
        - {name: errors, metric: error-rate, max: 0.01, minRequests: 100}
        - {name: slower, metric: latency-p99, maxIncreasePercent: 50, ignoreBelow: 0.05, failureLimit: 2}
