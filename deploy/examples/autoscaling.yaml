# From 2 to 10 pods by CPU use, of which a node drain takes one at a time.
apiVersion: app.nebula.io/v1
kind: AppService
metadata:
  name: elastic
spec:
  image: nginx:1.25
  port: 80
  resources:
    requests: {cpu: 100m}
  autoscaling: {minReplicas: 2, maxReplicas: 10, targetCPUUtilization: 70}
  disruptionBudget: {maxUnavailable: 1}
