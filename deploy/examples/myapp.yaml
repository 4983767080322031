# One app that restarts on a config change, initialises its database schema before it starts,
# isolates a pod that fails a business metric, and autoscales.
# Without prometheus-operator's CRDs, remove monitoring.
apiVersion: app.nebula.io/v1
kind: AppService
metadata:
  name: myapp
spec:
  image: registry.example.com/myapp:1.0.0
  port: 8080
  resources:
    requests: {cpu: 100m, memory: 128Mi}
  envFrom:
    - configMapRef: {name: myapp}
  hooks:
    preDeploy:
      command: [myapp, migrate]
  autoscaling: {minReplicas: 3, maxReplicas: 10, targetCPUUtilization: 70}
  monitoring: {path: /metrics, alerts: true}
  selfHealing:
    for: 2m
    checks:
      # The outlier: a pod whose share of failed orders is 20 points over the median pod's.
      - name: failed-orders
        max: 0.2
        query: |
          sum by (pod) (rate(orders_failed_total{namespace=$namespace, pod=~$pods}[2m]))
            / sum by (pod) (rate(orders_total{namespace=$namespace, pod=~$pods}[2m]))
          - scalar(quantile(0.5,
              sum by (pod) (rate(orders_failed_total{namespace=$namespace, pod=~$pods}[2m]))
                / sum by (pod) (rate(orders_total{namespace=$namespace, pod=~$pods}[2m]))))
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: myapp
data:
  DATABASE_URL: postgres://db/myapp
