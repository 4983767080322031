apiVersion: apps/v1
kind: StatefulSet
metadata:
  annotations:
    app.nebula.io/revision: c95ece58f1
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
  persistentVolumeClaimRetentionPolicy:
    whenDeleted: Retain
    whenScaled: Retain
  replicas: 1
  selector:
    matchLabels:
      app: web
      app.nebula.io/track: stable
  serviceName: web
  template:
    metadata:
      labels:
        app: web
        app.nebula.io/track: stable
    spec:
      containers:
      - image: postgres:17
        lifecycle:
          preStop:
            sleep:
              seconds: 5
        name: web
        ports:
        - containerPort: 5432
          name: http
          protocol: TCP
        readinessProbe:
          tcpSocket:
            port: 5432
        volumeMounts:
        - mountPath: /data
          name: data
  volumeClaimTemplates:
  - apiVersion: v1
    kind: PersistentVolumeClaim
    metadata:
      labels:
        a: b
      name: data
    spec:
      accessModes:
      - ReadWriteOnce
      resources:
        requests:
          storage: 1Gi
      volumeMode: Filesystem
    status:
      phase: Pending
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
  clusterIP: None
  ports:
  - name: http
    port: 5432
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
                    statefulset.kubernetes.io/pod-name: web-0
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
            image: postgres:17
            name: web
            volumeMounts:
            - mountPath: /data
              name: data
          restartPolicy: Never
          volumes:
          - name: data
            persistentVolumeClaim:
              claimName: data-web-0
  schedule: '@daily'
  startingDeadlineSeconds: 300
  suspend: false
  timeZone: UTC
