apiVersion: apps/v1
kind: Deployment
metadata:
  annotations:
    app.nebula.io/revision: 11761821af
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
      app: shop
      app.nebula.io/track: stable
      tier: front
  template:
    metadata:
      labels:
        app: shop
        app.nebula.io/track: stable
        tier: front
    spec:
      containers:
      - image: nginx:1.25
        name: server
        ports:
        - containerPort: 80
          name: http
          protocol: TCP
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
    app: shop
    tier: front
  type: ClusterIP
