# A whole application: a web process, a worker and a scheduled job, released as one after a
# migration, and their database. tests/e2e/shop is the program in the image.
# The operator needs the chart value generatedSecrets.enabled.
apiVersion: app.nebula.io/v1
kind: AppService
metadata:
  name: shop
spec:
  image: localhost/shop:v1
  args: [serve]
  replicas: 2
  port: 8088
  env:
    - {name: PGHOST, value: shop-db}
    - {name: PGDATABASE, value: postgres}
    - {name: PGUSER, value: postgres}
    - {name: PGPASSWORD, valueFrom: {secretKeyRef: {name: shop-db-password, key: value}}}
  dependsOn: [{name: shop-db}]
  hooks:
    preDeploy: {args: [migrate]}
  rollout: {autoRollback: true}
  processes:
    - {name: worker, args: [work]}
    - {name: digest, args: [digest], cronJob: {schedule: "0 3 * * *", concurrencyPolicy: Forbid}}
---
# The database is an AppService of its own, as it is not released with the app.
apiVersion: app.nebula.io/v1
kind: AppService
metadata:
  name: shop-db
spec:
  workload: StatefulSet
  image: postgres:17
  ports: [{name: postgres, containerPort: 5432}]
  env:
    - {name: PGDATA, value: /data/postgres}
  generatedSecrets:
    - {name: password, env: POSTGRES_PASSWORD}
  storage:
    - {name: data, size: 10Gi, mountPath: /data, perPod: true}
  network:
    profile: Isolated
    allowFrom: [{app: shop}]
