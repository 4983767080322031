apiVersion: apps/v1
kind: Deployment
metadata:
  annotations:
    app.nebula.io/processes: cable,digest,worker
    app.nebula.io/revision: 501662f3c4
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
        - name: A
          value: a
        image: shop:1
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
      - image: side:1
        name: side
---
apiVersion: apps/v1
kind: Deployment
metadata:
  annotations:
    app.nebula.io/revision: 501662f3c4
  labels:
    app: web
    app.nebula.io/name: web
    app.nebula.io/process: worker
  name: web-worker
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
  replicas: 1
  selector:
    matchLabels:
      app.nebula.io/name: web
      app.nebula.io/process: worker
  template:
    metadata:
      labels:
        app.nebula.io/name: web
        app.nebula.io/process: worker
        app.nebula.io/track: stable
        team: a
    spec:
      containers:
      - command:
        - work
        env:
        - name: A
          value: a
        image: shop:1
        name: web
      - image: side:1
        name: side
---
apiVersion: apps/v1
kind: Deployment
metadata:
  annotations:
    app.nebula.io/revision: 501662f3c4
  labels:
    app: web
    app.nebula.io/name: web
    app.nebula.io/process: cable
  name: cable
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
      app.nebula.io/track: stable
      role: cable
  strategy:
    rollingUpdate:
      maxUnavailable: 0
    type: RollingUpdate
  template:
    metadata:
      labels:
        app.nebula.io/track: stable
        role: cable
        team: a
    spec:
      containers:
      - env:
        - name: A
          value: a
        image: shop:1
        lifecycle:
          preStop:
            sleep:
              seconds: 5
        name: web
        ports:
        - containerPort: 81
          name: http
          protocol: TCP
        readinessProbe:
          tcpSocket:
            port: 81
---
apiVersion: batch/v1
kind: CronJob
metadata:
  annotations:
    app.nebula.io/revision: 501662f3c4
  labels:
    app: web
    app.nebula.io/name: web
    app.nebula.io/process: digest
  name: web-digest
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
        app.nebula.io/process: digest
    spec:
      activeDeadlineSeconds: 60
      template:
        metadata:
          labels:
            app.nebula.io/name: web
            app.nebula.io/process: digest
            app.nebula.io/track: stable
            team: a
        spec:
          containers:
          - args:
            - digest
            env:
            - name: A
              value: a
            image: shop:1
            name: web
          restartPolicy: Never
  schedule: 0 3 * * *
  suspend: false
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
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
  egress:
  - to:
    - podSelector:
        matchLabels:
          app: web
    - podSelector:
        matchLabels:
          app.nebula.io/name: web
    - podSelector:
        matchLabels:
          role: cable
  - ports:
    - port: 53
      protocol: UDP
    - port: 53
      protocol: TCP
  - ports:
    - port: 5353
      protocol: UDP
    - port: 5353
      protocol: TCP
    to:
    - namespaceSelector:
        matchLabels:
          kubernetes.io/metadata.name: openshift-dns
  ingress:
  - from:
    - podSelector:
        matchLabels:
          app: web
    - podSelector:
        matchLabels:
          app.nebula.io/name: web
    - podSelector:
        matchLabels:
          role: cable
  podSelector:
    matchLabels:
      app: web
  policyTypes:
  - Ingress
  - Egress
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  labels:
    app: web
    app.nebula.io/name: web
  name: web.aside
  namespace: shop
  ownerReferences:
  - apiVersion: app.nebula.io/v1
    blockOwnerDeletion: true
    controller: true
    kind: AppService
    name: web
    uid: uid
spec:
  egress:
  - to:
    - podSelector:
        matchLabels:
          app: web
    - podSelector:
        matchLabels:
          app.nebula.io/name: web
    - podSelector:
        matchLabels:
          role: cable
  - ports:
    - port: 53
      protocol: UDP
    - port: 53
      protocol: TCP
  - ports:
    - port: 5353
      protocol: UDP
    - port: 5353
      protocol: TCP
    to:
    - namespaceSelector:
        matchLabels:
          kubernetes.io/metadata.name: openshift-dns
  ingress:
  - from:
    - podSelector:
        matchLabels:
          app: web
    - podSelector:
        matchLabels:
          app.nebula.io/name: web
    - podSelector:
        matchLabels:
          role: cable
  podSelector:
    matchLabels:
      app.nebula.io/name: web
  policyTypes:
  - Ingress
  - Egress
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  labels:
    app: web
    app.nebula.io/name: web
    app.nebula.io/process: cable
  name: web.process.cable
  namespace: shop
  ownerReferences:
  - apiVersion: app.nebula.io/v1
    blockOwnerDeletion: true
    controller: true
    kind: AppService
    name: web
    uid: uid
spec:
  egress:
  - to:
    - podSelector:
        matchLabels:
          app: web
    - podSelector:
        matchLabels:
          app.nebula.io/name: web
    - podSelector:
        matchLabels:
          role: cable
  - ports:
    - port: 53
      protocol: UDP
    - port: 53
      protocol: TCP
  - ports:
    - port: 5353
      protocol: UDP
    - port: 5353
      protocol: TCP
    to:
    - namespaceSelector:
        matchLabels:
          kubernetes.io/metadata.name: openshift-dns
  ingress:
  - from:
    - podSelector:
        matchLabels:
          app: web
    - podSelector:
        matchLabels:
          app.nebula.io/name: web
    - podSelector:
        matchLabels:
          role: cable
  podSelector:
    matchLabels:
      role: cable
  policyTypes:
  - Ingress
  - Egress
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
    app.nebula.io/process: cable
  name: cable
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
    port: 81
    protocol: TCP
    targetPort: http
  selector:
    role: cable
  type: ClusterIP
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  labels:
    app: web
    app.nebula.io/name: web
    app.nebula.io/process: worker
  name: web-worker
  namespace: shop
  ownerReferences:
  - apiVersion: app.nebula.io/v1
    blockOwnerDeletion: true
    controller: true
    kind: AppService
    name: web
    uid: uid
spec:
  maxReplicas: 4
  minReplicas: 1
  scaleTargetRef:
    apiVersion: apps/v1
    kind: Deployment
    name: web-worker
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  labels:
    app: web
    app.nebula.io/name: web
    app.nebula.io/process: worker
  name: web-worker
  namespace: shop
  ownerReferences:
  - apiVersion: app.nebula.io/v1
    blockOwnerDeletion: true
    controller: true
    kind: AppService
    name: web
    uid: uid
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      app.nebula.io/name: web
      app.nebula.io/process: worker
  unhealthyPodEvictionPolicy: AlwaysAllow
