apiVersion: v1
data:
  record.json: '{"version":3,"stage":"PreDeploy","target":{"id":"0123456789","attempt":1,"started":"2025-01-01T12:00:00Z"},"job":{"name":"web-predeploy-0123456789"},"gateHashes":{"preDeploy":"","steps":""}}'
kind: ConfigMap
metadata:
  labels:
    app: web
    app.nebula.io/name: web
  name: web-release
  namespace: shop
  ownerReferences:
  - apiVersion: app.nebula.io/v1
    blockOwnerDeletion: true
    controller: true
    kind: AppService
    name: web
    uid: uid
---
apiVersion: apps/v1
kind: Deployment
metadata:
  annotations:
    app.nebula.io/revision: none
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
  minReadySeconds: 5
  progressDeadlineSeconds: 120
  replicas: 0
  selector:
    matchLabels:
      app: web
      app.nebula.io/track: stable
  strategy:
    rollingUpdate:
      maxUnavailable: 0
    type: RollingUpdate
  template:
    metadata:
      labels:
        app: web
        app.nebula.io/track: stable
        team: a
    spec:
      containers:
      - env:
        - name: MODE
          value: serve
        image: shop:2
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
      - image: busybox:1
        name: side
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
apiVersion: v1
kind: Service
metadata:
  labels:
    app: web
    app.nebula.io/name: web
    app.nebula.io/track: canary
  name: web-canary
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
    app.nebula.io/track: canary
  type: ClusterIP
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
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
  hostnames:
  - shop.example.com
  parentRefs:
  - name: public
  rules:
  - backendRefs:
    - group: ""
      kind: Service
      name: web
      port: 80
      weight: 1
    matches:
    - path:
        type: PathPrefix
        value: /
---
apiVersion: batch/v1
kind: Job
metadata:
  labels:
    app: web
    app.nebula.io/name: web
    app.nebula.io/task: pre-deploy
    velero.io/exclude-from-backup: "true"
  name: web-predeploy-0123456789
  namespace: shop
  ownerReferences:
  - apiVersion: app.nebula.io/v1
    blockOwnerDeletion: true
    controller: true
    kind: AppService
    name: web
    uid: uid
spec:
  activeDeadlineSeconds: 637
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
        app.nebula.io/task: pre-deploy
        app.nebula.io/track: task
        team: a
        velero.io/exclude-from-backup: "true"
    spec:
      activeDeadlineSeconds: 600
      containers:
      - command:
        - migrate
        env:
        - name: MODE
          value: migrate
        image: shop:2
        name: web
      restartPolicy: Never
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
            team: a
            velero.io/exclude-from-backup: "true"
        spec:
          activeDeadlineSeconds: 3600
          affinity:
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
            env:
            - name: MODE
              value: serve
            image: shop:2
            name: web
          restartPolicy: Never
  schedule: '@daily'
  startingDeadlineSeconds: 300
  suspend: true
  timeZone: UTC
