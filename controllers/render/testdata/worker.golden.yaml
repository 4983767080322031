apiVersion: apps/v1
kind: Deployment
metadata:
  annotations:
    app.nebula.io/revision: 49fbc408d3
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
  template:
    metadata:
      labels:
        app: web
        app.nebula.io/track: stable
    spec:
      containers:
      - args:
        - work
        image: busybox:1.36
        name: web
