# The five services of compose.yaml. The operator needs the chart value generatedSecrets.enabled.
# web, worker and migrate share an image, so they are one app and are released together.
apiVersion: app.nebula.io/v1
kind: AppService
metadata:
  name: shop
spec:
  image: shop:1.4
  port: 8080
  readinessProbe:
    httpGet: {path: /healthz, port: http}
  env:
    - {name: PGHOST, value: db}
    - {name: PGUSER, value: postgres}
    - {name: PGPASSWORD, valueFrom: {secretKeyRef: {name: db-password, key: value}}}
    - {name: REDIS_URL, value: "redis://cache:6379"}
  dependsOn: [{name: cache}, {name: db}]
  hooks:
    preDeploy: {args: [shop, migrate]}
  processes:
    - {name: worker, args: [shop, work]}
---
# An app gets a Service, and so a host name, only if it has a port.
apiVersion: app.nebula.io/v1
kind: AppService
metadata:
  name: cache
spec:
  image: redis:7
  port: 6379
---
apiVersion: app.nebula.io/v1
kind: AppService
metadata:
  name: db
spec:
  workload: StatefulSet
  image: postgres:17
  port: 5432
  env:
    - {name: PGDATA, value: /data/postgres}
  generatedSecrets:
    - {name: password, env: POSTGRES_PASSWORD}
  storage:
    - {name: data, size: 10Gi, mountPath: /data, perPod: true}
