apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  annotations:
    argocd.argoproj.io/compare-options: IgnoreExtraneous
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
  labels:
    app: web
    app.nebula.io/name: web
  name: web-data
  namespace: shop
spec:
  accessModes:
  - ReadWriteOnce
  resources:
    requests:
      storage: 1Gi
---
apiVersion: apps/v1
kind: Deployment
metadata:
  annotations:
    app.nebula.io/revision: aa82a17be5
  labels:
    app: web
    app.nebula.io/name: web
  name: web
  namespace: shop
  ownerReferences:
  - apiVersion: app.nebula.io/v1
    blockOwnerDeletion: true
    controller: true
    kind: AppService
    name: web
    uid: uid
spec:
  replicas: 1
  selector:
    matchLabels:
      app: web
      app.nebula.io/track: stable
  strategy:
    type: Recreate
  template:
    metadata:
      labels:
        app: web
        app.nebula.io/track: stable
    spec:
      containers:
      - image: files:1
        lifecycle:
          preStop:
            sleep:
              seconds: 5
        name: web
        ports:
        - containerPort: 80
          name: http
          protocol: TCP
        readinessProbe:
          tcpSocket:
            port: 80
        volumeMounts:
        - mountPath: /data
          name: data
      volumes:
      - name: data
        persistentVolumeClaim:
          claimName: web-data
---
apiVersion: v1
kind: Service
metadata:
  labels:
    app: web
    app.nebula.io/name: web
  name: web
  namespace: shop
  ownerReferences:
  - apiVersion: app.nebula.io/v1
    blockOwnerDeletion: true
    controller: true
    kind: AppService
    name: web
    uid: uid
spec:
  ports:
  - name: http
    port: 80
    protocol: TCP
    targetPort: http
  selector:
    app: web
  type: ClusterIP
---
apiVersion: batch/v1
kind: CronJob
metadata:
  labels:
    app: web
    app.nebula.io/name: web
  name: web-backup
  namespace: shop
  ownerReferences:
  - apiVersion: app.nebula.io/v1
    blockOwnerDeletion: true
    controller: true
    kind: AppService
    name: web
    uid: uid
spec:
  concurrencyPolicy: Forbid
  jobTemplate:
    metadata:
      labels:
        app.nebula.io/name: web
        app.nebula.io/task: backup
        velero.io/exclude-from-backup: "true"
    spec:
      activeDeadlineSeconds: 3637
      backoffLimit: 0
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
            app.nebula.io/task: backup
            app.nebula.io/track: task
            velero.io/exclude-from-backup: "true"
        spec:
          activeDeadlineSeconds: 3600
          affinity:
            podAffinity:
              requiredDuringSchedulingIgnoredDuringExecution:
              - labelSelector:
                  matchLabels:
                    app: web
                topologyKey: kubernetes.io/hostname
            podAntiAffinity:
              requiredDuringSchedulingIgnoredDuringExecution:
              - labelSelector:
                  matchExpressions:
                  - key: app.nebula.io/task
                    operator: In
                    values:
                    - backup
                    - restore
                  matchLabels:
                    app.nebula.io/name: web
                topologyKey: kubernetes.io/os
          containers:
          - command:
            - save
            image: files:1
            name: web
            resources:
              limits:
                memory: 64Mi
            volumeMounts:
            - mountPath: /data
              name: data
          restartPolicy: Never
          volumes:
          - name: data
            persistentVolumeClaim:
              claimName: web-data
  schedule: 0 3 * * *
  startingDeadlineSeconds: 300
  suspend: false
  timeZone: Europe/Paris
---
apiVersion: batch/v1
kind: CronJob
metadata:
  labels:
    app: web
    app.nebula.io/name: web
  name: web-restore
  namespace: shop
  ownerReferences:
  - apiVersion: app.nebula.io/v1
    blockOwnerDeletion: true
    controller: true
    kind: AppService
    name: web
    uid: uid
spec:
  concurrencyPolicy: Forbid
  jobTemplate:
    metadata:
      labels:
        app.nebula.io/name: web
        app.nebula.io/task: restore
        velero.io/exclude-from-backup: "true"
    spec:
      activeDeadlineSeconds: 3637
      backoffLimit: 0
      podFailurePolicy:
        rules:
        - action: Ignore
          onPodConditions:
          - status: "True"
            type: DisruptionTarget
      podReplacementPolicy: Failed
      suspend: true
      template:
        metadata:
          labels:
            app.nebula.io/name: web
            app.nebula.io/task: restore
            app.nebula.io/track: task
            velero.io/exclude-from-backup: "true"
        spec:
          activeDeadlineSeconds: 3600
          affinity:
            podAntiAffinity:
              requiredDuringSchedulingIgnoredDuringExecution:
              - labelSelector:
                  matchLabels:
                    app.nebula.io/name: web
                topologyKey: kubernetes.io/os
              - labelSelector:
                  matchLabels:
                    app: web
                    app.nebula.io/track: canary
                topologyKey: kubernetes.io/os
              - labelSelector:
                  matchLabels:
                    app: web
                    app.nebula.io/track: stable
                topologyKey: kubernetes.io/os
          containers:
          - command:
            - restore
            image: files:1
            name: web
            volumeMounts:
            - mountPath: /data
              name: data
          restartPolicy: Never
          volumes:
          - name: data
            persistentVolumeClaim:
              claimName: web-data
  schedule: 0 0 31 2 *
  startingDeadlineSeconds: 10
  suspend: true
