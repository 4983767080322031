# A slow, careful rollout. Deleting the AppService leaves the app running.
apiVersion: app.nebula.io/v1
kind: AppService
metadata:
  name: careful
spec:
  image: nginx:1.25
  replicas: 2
  port: 80
  rollout:
    strategy:
      rollingUpdate: {maxSurge: 1}
    minReadySeconds: 2
    progressDeadlineSeconds: 120
  deletionPolicy: Orphan
