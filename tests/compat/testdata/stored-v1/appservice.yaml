apiVersion: app.nebula.io/v1
kind: AppService
metadata:
  name: shop
spec:
  autoscaling:
    maxReplicas: 4
    minReplicas: 2
  backup:
    save:
      command:
      - shop
      - dump
    schedule: '@daily'
  configFiles:
  - content: workers = 4
    path: /etc/shop.conf
  defaults: V1
  disruptionBudget:
    maxUnavailable: 1
  env:
  - name: MODE
    value: production
  hooks:
    preDeploy:
      command:
      - shop
      - migrate
  image: shop:2
  ingress:
    hosts:
    - shop.example.com
  network:
    profile: Namespace
  pod:
    labels:
      team: a
    volumes:
    - emptyDir: {}
      name: tmp
  port: 8080
  replicas: 2
  resources:
    requests:
      cpu: 100m
  rollout:
    autoRollback: true
    canary:
      steps:
      - hold: 1s
        weight: 10
      - weight: 50
  selfHealing:
    checks:
    - max: 0.2
      name: errors
      query: errors
    for: 2m
  service:
    type: NodePort
  serviceAccount:
    create: true
status:
  autoscaling:
    desiredReplicas: 0
  availableReplicas: 2
  backup:
    lastSuccess: "2026-12-25T10:08:35Z"
    overdueAfter: "2026-12-26T01:00:00Z"
  conditions:
  - lastTransitionTime: "2026-12-25T10:08:31Z"
    message: 'Canary at step 2 of 2, weight 50; to go on: kubectl appservice promote
      shop'
    observedGeneration: 2
    reason: AwaitingPromotion
    status: "False"
    type: Ready
  - lastTransitionTime: "2026-12-25T10:08:30Z"
    message: At least one pod is available
    observedGeneration: 2
    reason: DeploymentAvailable
    status: "True"
    type: Available
  - lastTransitionTime: "2026-12-25T10:08:31Z"
    message: 'Canary at step 2 of 2, weight 50; to go on: kubectl appservice promote
      shop'
    observedGeneration: 2
    reason: AwaitingPromotion
    status: "True"
    type: Reconciling
  - lastTransitionTime: "2026-12-25T10:08:29Z"
    message: ""
    observedGeneration: 2
    reason: AwaitingPromotion
    status: "False"
    type: Stalled
  currentImage: shop:1
  message: 'Canary at step 2 of 2, weight 50; to go on: kubectl appservice promote
    shop'
  observedGeneration: 2
  phase: Progressing
  readyReplicas: 2
  release:
    goodRevision: d046c0fe9e
    job: shop-deploy-16552e93f2
    revision: 16552e93f2
    stage: Canary
    step: 2
    traffic: 2 of 4 pods
  replicaSummary: 2/2
  replicas: 2
  selector: app=shop,app.nebula.io/track=stable
  selfHealing:
    message: 'Off: the operator was installed without selfHealing.enabled, so it may
      not write pods'
  updatedReplicas: 2
  url: http://shop.example.com
