# A web app that greets $NAME, through an Ingress and an HTTPRoute. `make e2e` runs this file on a real node.
# For your own cluster, push the image and name it below:
#   go run ./deploy/image -package ./tests/e2e/welcome -version v1 -push -name registry.example.com/welcome:v1
apiVersion: app.nebula.io/v1
kind: AppService
metadata:
  name: welcome
spec:
  image: localhost/welcome:v1
  replicas: 2
  port: 8088
  env:
    - {name: NAME, value: Ada}
  ingress:
    className: traefik
    hosts: [welcome.example.com]
  route:
    parentRefs: [{name: public, namespace: gateways}]
    hostnames: [hello.example.com]
