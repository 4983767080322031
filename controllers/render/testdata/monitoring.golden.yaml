apiVersion: apps/v1
kind: Deployment
metadata:
  annotations:
    app.nebula.io/revision: 9337c536e7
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
    spec:
      containers:
      - image: shop:1
        lifecycle:
          preStop:
            sleep:
              seconds: 5
        name: web
        ports:
        - containerPort: 80
          name: http
          protocol: TCP
        - containerPort: 9090
          name: metrics
          protocol: TCP
        readinessProbe:
          tcpSocket:
            port: 80
---
apiVersion: v1
kind: Service
metadata:
  labels:
    app: web
    app.nebula.io/monitored: web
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
  - name: metrics
    port: 9090
    protocol: TCP
    targetPort: metrics
  selector:
    app: web
  type: ClusterIP
---
apiVersion: autoscaling.k8s.io/v1
kind: VerticalPodAutoscaler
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
  resourcePolicy:
    containerPolicies:
    - containerName: web
      controlledResources:
      - memory
      maxAllowed:
        memory: 1Gi
      minAllowed:
        memory: 64Mi
    - containerName: '*'
      mode: "Off"
  targetRef:
    apiVersion: app.nebula.io/v1
    kind: AppService
    name: web
  updatePolicy:
    updateMode: Recreate
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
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
  endpoints:
  - interval: 1m30s
    path: /stats
    port: metrics
  selector:
    matchLabels:
      app.nebula.io/monitored: web
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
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
  groups:
  - interval: 15s
    name: appservice
    rules:
    - alert: AppServiceDown
      annotations:
        description: 'Run: kubectl appservice status {{ $labels.name }} --namespace
          {{ $labels.namespace }}'
        runbook: docs/troubleshooting.md#appservicedown
        summary: AppService {{ $labels.namespace }}/{{ $labels.name }} should run,
          and has no ready pod
      expr: max by (namespace, name) (appservice_available{namespace="shop", name="web",
        reason="DeploymentUnavailable"}) == 0
      for: 30s
      labels:
        severity: critical
    - alert: AppServiceNotReady
      annotations:
        description: 'Run: kubectl appservice status {{ $labels.name }} --namespace
          {{ $labels.namespace }}'
        runbook: docs/troubleshooting.md#appservicenotready
        summary: AppService {{ $labels.namespace }}/{{ $labels.name }} has not been
          ready for 15 minutes
      expr: max by (namespace, name) (appservice_ready{namespace="shop", name="web",
        reason!~"Paused|Stopped|Restoring|CanaryRunning|AwaitingPromotion|Frozen|HookFailed|VerifyFailed|ReleaseAborted|RolledBack"})
        == 0 or max by (namespace, name) (appservice_process_ready{namespace="shop",
        name="web", reason!~"RolledOut|Stopped|DeploymentPending"}) == 0 and max by
        (namespace, name) (appservice_ready{namespace="shop", name="web", reason=~"CanaryRunning|AwaitingPromotion|Frozen|HookFailed|VerifyFailed|ReleaseAborted|RolledBack"})
      for: 15m
      labels:
        severity: warning
    - alert: AppServiceReleaseFailed
      annotations:
        description: 'Run: kubectl appservice status {{ $labels.name }} --namespace
          {{ $labels.namespace }}'
        runbook: docs/troubleshooting.md#appservicereleasefailed
        summary: AppService {{ $labels.namespace }}/{{ $labels.name }} has a failed
          release
      expr: max by (namespace, name) (appservice_release_failed{namespace="shop",
        name="web"}) == 1
      for: 1m
      labels:
        severity: warning
    - alert: AppServiceBackupOverdue
      annotations:
        description: 'Run: kubectl appservice status {{ $labels.name }} --namespace
          {{ $labels.namespace }}'
        runbook: docs/troubleshooting.md#appservicebackupoverdue
        summary: AppService {{ $labels.namespace }}/{{ $labels.name }} has missed
          a backup
      expr: max by (namespace, name) (appservice_backup_overdue_timestamp_seconds{namespace="shop",
        name="web"}) < time()
      for: 5m
      labels:
        severity: warning
    - alert: AppServiceRunFailed
      annotations:
        description: 'Run: kubectl appservice status {{ $labels.name }} --namespace
          {{ $labels.namespace }}'
        runbook: docs/troubleshooting.md#appservicerunfailed
        summary: AppService {{ $labels.namespace }}/{{ $labels.name }} has a failed
          run of process {{ $labels.process }}
      expr: max by (namespace, name, process) (appservice_run_failed{namespace="shop",
        name="web"}) == 1
      for: 1m
      labels:
        severity: warning
