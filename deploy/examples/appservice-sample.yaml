apiVersion: app.nebula.io/v1
kind: AppService
metadata:
  name: appservice-sample
spec:
  image: nginx:1.25
  replicas: 2
  port: 80
