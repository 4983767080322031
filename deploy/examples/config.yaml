# Changing the file or the ConfigMap's data rolls the app once.
apiVersion: app.nebula.io/v1
kind: AppService
metadata:
  name: greeter
spec:
  image: nginx:1.25
  port: 80
  envFrom:
    - configMapRef: {name: greeter-settings}
  configFiles:
    - path: /etc/nginx/templates/default.conf.template
      content: |
        server { listen 80; return 200 "${GREETING}\n"; }
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: greeter-settings
data:
  GREETING: hello
