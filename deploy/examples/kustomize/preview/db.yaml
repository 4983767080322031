# The preview's migration runs against this database, never a shared one.
# The operator needs the chart value generatedSecrets.enabled.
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
    - {name: data, size: 1Gi, mountPath: /data, perPod: true}
