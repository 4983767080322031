apiVersion: batch/v1
kind: Job
metadata:
  labels:
    app: web
    app.nebula.io/name: web
    app.nebula.io/task: pre-delete
    velero.io/exclude-from-backup: "true"
  name: web-predelete
  namespace: shop
spec:
  activeDeadlineSeconds: 610
  backoffLimit: 2
  podFailurePolicy:
    rules:
    - action: Ignore
      onPodConditions:
      - status: "True"
        type: DisruptionTarget
  podReplacementPolicy: Failed
  template:
    metadata:
      labels:
        app.nebula.io/name: web
        app.nebula.io/task: pre-delete
        app.nebula.io/track: task
        team: a
        velero.io/exclude-from-backup: "true"
    spec:
      activeDeadlineSeconds: 600
      containers:
      - args:
        - deregister
        env:
        - name: MODE
          value: serve
        image: tools:1
        name: web
      restartPolicy: Never
      terminationGracePeriodSeconds: 3
  ttlSecondsAfterFinished: 3600
