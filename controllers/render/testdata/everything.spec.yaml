image: nginx:1.25
ports: [{name: http, containerPort: 80}, {containerPort: 53, protocol: UDP}]
env: [{name: B, value: b}, {name: A, value: $(B)}]
envFrom: [{secretRef: {name: token}}]
resources: {requests: {cpu: "0.5"}}
lifecycle: {postStart: {exec: {command: [warm]}}}
pod:
  labels: {team: a}
  annotations: {note: b}
  initContainers: [{name: init, image: "busybox:1"}]
  extraContainers: [{name: side, image: "busybox:1"}]
  volumes: [{name: tmp, emptyDir: {}}]
childLabels: {team: a}
serviceAccount: {create: true}
service: {name: front, type: NodePort, labels: {app: shop}}
extraServices: [{name: pods, clusterIP: None, ports: [{port: 80}]}]
configFiles: [{path: /etc/b.conf, content: b}, {path: /etc/a.conf, content: a}]
ingress: {className: traefik, hosts: [a.example.com], tlsSecretName: tls}
route: {parentRefs: [{name: public}], paths: [/v1]}
autoscaling: {maxReplicas: 4, targetMemoryUtilization: 60}
disruptionBudget: {maxUnavailable: 1}
network:
  profile: Isolated
  allowFrom: [{app: front, namespace: edge, ports: [{port: 80}]}, {namespace: monitoring}]
  allowTo: [{cidr: 192.0.2.0/24}]
storage: [{name: data, size: 1Gi, mountPath: /data}]
