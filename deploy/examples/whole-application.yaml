# A whole application: a web front, a worker and their database.
apiVersion: app.nebula.io/v1
kind: AppService
metadata:
  name: shop-web
spec:
  image: adminer:4.8.1
  replicas: 2
  port: 8080
  env:
    - {name: ADMINER_DEFAULT_SERVER, value: shop-db}
  ingress:
    hosts: [shop.example.com]
  disruptionBudget: {maxUnavailable: 1}
---
apiVersion: app.nebula.io/v1
kind: AppService
metadata:
  name: shop-worker
spec:
  image: postgres:16
  command: [sh, -c, "trap exit TERM; while true; do psql -h shop-db -U postgres -c analyze; sleep 60 & wait; done"]
  env:
    - name: PGPASSWORD
      valueFrom:
        secretKeyRef: {name: shop-db, key: POSTGRES_PASSWORD}
---
apiVersion: app.nebula.io/v1
kind: AppService
metadata:
  name: shop-db
spec:
  image: postgres:16
  ports: [{name: postgres, containerPort: 5432}]
  env:
    - {name: PGDATA, value: /data/postgres}
  envFrom:
    - secretRef: {name: shop-db}
  storage:
    - {name: data, size: 10Gi, mountPath: /data}
  network:
    profile: Isolated
    allowFrom: [{app: shop-web}, {app: shop-worker}]
---
apiVersion: v1
kind: Secret
metadata:
  name: shop-db
stringData:
  POSTGRES_PASSWORD: change-me
