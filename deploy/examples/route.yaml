# An HTTPRoute. It needs the Gateway API's CRDs.
apiVersion: app.nebula.io/v1
kind: AppService
metadata:
  name: api
spec:
  image: nginx:1.25
  port: 80
  route:
    parentRefs: [{name: public, namespace: gateways, sectionName: https}]
    hostnames: [api.example.com]
    paths: [/v1]
