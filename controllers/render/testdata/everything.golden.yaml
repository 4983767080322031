apiVersion: v1
kind: ServiceAccount
metadata:
  labels:
    app: web
    app.nebula.io/name: web
    team: a
  name: web
  namespace: shop
  ownerReferences:
  - apiVersion: app.nebula.io/v1
    blockOwnerDeletion: true
    controller: true
    kind: AppService
    name: web
    uid: uid
---
apiVersion: v1
data:
  file-788121c32b: b
  file-d3a3fa992a: a
immutable: true
kind: ConfigMap
metadata:
  labels:
    app: web
    app.nebula.io/name: web
    team: a
  name: web-files-7b27dcbbd1
  namespace: shop
  ownerReferences:
  - apiVersion: app.nebula.io/v1
    blockOwnerDeletion: true
    controller: true
    kind: AppService
    name: web
    uid: uid
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  annotations:
    argocd.argoproj.io/compare-options: IgnoreExtraneous
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
  labels:
    app: web
    app.nebula.io/name: web
    team: a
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
    app.nebula.io/config-baseline: hash
    app.nebula.io/config-hash: hash
    app.nebula.io/config-namespace: shop
    app.nebula.io/revision: 7ed6e73e33
  labels:
    app: web
    app.nebula.io/name: web
    team: a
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
      annotations:
        note: b
      labels:
        app: web
        app.nebula.io/track: stable
        team: a
    spec:
      containers:
      - env:
        - name: B
          value: b
        - name: A
          value: $(B)
        envFrom:
        - secretRef:
            name: token
        image: nginx:1.25
        lifecycle:
          postStart:
            exec:
              command:
              - warm
          preStop:
            sleep:
              seconds: 5
        name: web
        ports:
        - containerPort: 80
          name: http
          protocol: TCP
        - containerPort: 53
          protocol: UDP
        readinessProbe:
          tcpSocket:
            port: 80
        resources:
          requests:
            cpu: 500m
        volumeMounts:
        - mountPath: /etc/b.conf
          name: config-files
          readOnly: true
          subPath: file-788121c32b
        - mountPath: /etc/a.conf
          name: config-files
          readOnly: true
          subPath: file-d3a3fa992a
        - mountPath: /data
          name: data
      - image: busybox:1
        name: side
      initContainers:
      - image: busybox:1
        name: init
      serviceAccount: web
      serviceAccountName: web
      volumes:
      - emptyDir: {}
        name: tmp
      - configMap:
          name: web-files-7b27dcbbd1
        name: config-files
      - name: data
        persistentVolumeClaim:
          claimName: web-data
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  labels:
    app: web
    app.nebula.io/name: web
    team: a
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
  - ports:
    - port: 53
      protocol: UDP
    - port: 53
      protocol: TCP
  - to:
    - ipBlock:
        cidr: 192.0.2.0/24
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
  - from:
    - namespaceSelector:
        matchLabels:
          kubernetes.io/metadata.name: edge
      podSelector:
        matchLabels:
          app: front
    - namespaceSelector:
        matchLabels:
          kubernetes.io/metadata.name: edge
      podSelector:
        matchLabels:
          app.nebula.io/name: front
    ports:
    - port: 80
      protocol: TCP
  - from:
    - namespaceSelector:
        matchLabels:
          kubernetes.io/metadata.name: monitoring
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
    team: a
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
  - ports:
    - port: 53
      protocol: UDP
    - port: 53
      protocol: TCP
  - to:
    - ipBlock:
        cidr: 192.0.2.0/24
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
  - from:
    - namespaceSelector:
        matchLabels:
          kubernetes.io/metadata.name: edge
      podSelector:
        matchLabels:
          app: front
    - namespaceSelector:
        matchLabels:
          kubernetes.io/metadata.name: edge
      podSelector:
        matchLabels:
          app.nebula.io/name: front
    ports:
    - port: 80
      protocol: TCP
  - from:
    - namespaceSelector:
        matchLabels:
          kubernetes.io/metadata.name: monitoring
  podSelector:
    matchLabels:
      app.nebula.io/name: web
  policyTypes:
  - Ingress
  - Egress
---
apiVersion: v1
kind: Service
metadata:
  labels:
    app: shop
    app.nebula.io/name: web
    team: a
  name: front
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
  - name: port-53-udp
    port: 53
    protocol: UDP
    targetPort: 53
  selector:
    app: web
  type: NodePort
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  labels:
    app: web
    app.nebula.io/name: web
    team: a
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
  maxReplicas: 4
  metrics:
  - resource:
      name: memory
      target:
        averageUtilization: 60
        type: Utilization
    type: Resource
  minReplicas: 1
  scaleTargetRef:
    apiVersion: apps/v1
    kind: Deployment
    name: web
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  labels:
    app: web
    app.nebula.io/name: web
    team: a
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
  maxUnavailable: 1
  selector:
    matchLabels:
      app: web
  unhealthyPodEvictionPolicy: AlwaysAllow
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  labels:
    app: web
    app.nebula.io/name: web
    team: a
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
  ingressClassName: traefik
  rules:
  - host: a.example.com
    http:
      paths:
      - backend:
          service:
            name: front
            port:
              name: http
        path: /
        pathType: Prefix
  tls:
  - hosts:
    - a.example.com
    secretName: tls
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata:
  labels:
    app: web
    app.nebula.io/name: web
    team: a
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
  parentRefs:
  - name: public
  rules:
  - backendRefs:
    - group: ""
      kind: Service
      name: front
      port: 80
      weight: 1
    matches:
    - path:
        type: PathPrefix
        value: /v1
---
apiVersion: v1
kind: Service
metadata:
  labels:
    app: web
    app.nebula.io/name: web
    team: a
  name: pods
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
  - port: 80
    protocol: TCP
    targetPort: 80
  selector:
    app: web
  type: ClusterIP
