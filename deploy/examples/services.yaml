# A node port for clients, and a headless Service that lists each pod.
apiVersion: app.nebula.io/v1
kind: AppService
metadata:
  name: gateway
spec:
  image: nginx:1.25
  replicas: 2
  port: 80
  service:
    type: NodePort
    ports: [{name: http, port: 8080, targetPort: http}]
  extraServices:
    - {name: gateway-pods, clusterIP: None}
