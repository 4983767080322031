# The claim cache-data outlives the app. With ReadWriteOnce, a rollout stops the old pod first.
apiVersion: app.nebula.io/v1
kind: AppService
metadata:
  name: cache
spec:
  image: redis:7.2
  args: [--appendonly, "yes"]
  ports: [{name: redis, containerPort: 6379}]
  storage:
    - {name: data, size: 1Gi, mountPath: /data}
