# No port: a Deployment and no Service.
apiVersion: app.nebula.io/v1
kind: AppService
metadata:
  name: mailer
spec:
  image: busybox:1.36
  command: [sh, -c, "trap exit TERM; while true; do date; sleep 10 & wait; done"]
  resources:
    requests: {cpu: 10m, memory: 16Mi}
