# Kinds of case that real manifests have and the smallest ones do not.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: front
  labels: {app: store, tier: front}
  annotations: {example.com/owner: team-a}
spec:
  minReadySeconds: 1
  strategy:
    rollingUpdate: {maxUnavailable: 0}
  selector:
    matchLabels: {app: store, tier: front}
  template:
    metadata:
      name: has-no-effect
      creationTimestamp: null
      labels: {app: store, tier: front, version: v1}
    spec:
      serviceAccount: default
      initContainers:
        - {name: wait, image: busybox}
      containers:
        - name: server
          image: front:1
          ports: [{containerPort: 8080}]
          env:
            - {name: EMPTY, value: ""}
            - {name: DEBUG, value: "yes"}
            - name: LIMIT
              valueFrom: {resourceFieldRef: {resource: limits.memory}}
          resources: {requests: {cpu: 0.1}}
          livenessProbe: {httpGet: {port: 8080}, periodSeconds: 10}
          volumeMounts: [{name: config-files, mountPath: /config}]
        - name: exporter
          image: exporter:latest
          ports: [{name: metrics, containerPort: 9100}]
      volumes:
        - {name: config-files, configMap: {name: front, defaultMode: 0644}}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: front}
data: {greeting: "{{ .Values.ofTheAppItself }}"}
---
apiVersion: v1
kind: Service
metadata: {name: store}
spec:
  type: NodePort
  selector: {tier: front}
  ports: [{name: web, port: 80, targetPort: 8080}]
---
apiVersion: v1
kind: Service
metadata: {name: front-metrics, labels: {scrape: "true"}}
spec:
  clusterIP: None
  selector: {app: store, tier: front}
  ports: [{port: 9100, targetPort: metrics}]
---
apiVersion: autoscaling/v1
kind: HorizontalPodAutoscaler
metadata: {name: front}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: front}
  maxReplicas: 3
  targetCPUUtilizationPercentage: 60
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: front}
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app: store, tier: front}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {name: front}
spec:
  tls: [{hosts: [store.example.com], secretName: tls}]
  rules:
    - host: store.example.com
      http:
        paths: [{path: /, pathType: Prefix, backend: {service: {name: store, port: {number: 80}}}}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: back}
spec:
  replicas: 2
  strategy: {type: Recreate}
  selector:
    matchLabels: &back {app: store, tier: back}
  template:
    metadata: {labels: *back}
    spec:
      containers: [{name: back, image: "back:1", ports: [{name: http, containerPort: 80}]}]
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: back-scaler}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: back}
  maxReplicas: 3
---
apiVersion: v1
kind: Service
metadata: {name: all}
spec:
  selector: {app: store}
  ports: [{port: 80}]
