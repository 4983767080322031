# Only the ingress controller may call it, and it may call only one outside range.
apiVersion: app.nebula.io/v1
kind: AppService
metadata:
  name: billing
spec:
  image: nginx:1.25
  port: 80
  network:
    profile: Isolated
    allowFrom:
      - namespace: traefik
    allowTo:
      - cidr: 192.0.2.0/24
        ports: [{port: 443}]
