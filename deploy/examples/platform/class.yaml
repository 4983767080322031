# A platform for Rails-like apps, in place of a home-made chart. app.yaml is one of its apps.
# It needs the External Secrets Operator, prometheus-operator, and these values of the operator's chart:
#
#   rbac:
#     companions:
#       - {apiGroup: external-secrets.io, resource: externalsecrets}
#       - {apiGroup: rbac.authorization.k8s.io, resource: roles}
#       - {apiGroup: rbac.authorization.k8s.io, resource: rolebindings}
apiVersion: app.nebula.io/v1
kind: AppServiceClass
metadata:
  name: rails
spec:
  parameters:
    - {name: team, description: The team that owns the app. Its secrets are kept under that name.}
    - {name: host, default: $(app.name).example.com, description: The app's public host name.}
    - {name: maxUpload, default: 10m, description: The largest request body that the proxy takes.}

  defaults:
    replicas: 2
    containerName: app
    ports:
      - {name: http, containerPort: 3000}
      - {name: metrics, containerPort: 9394}
    env:
      - {name: RAILS_ENV, value: production}
      - {name: RAILS_LOG_TO_STDOUT, value: "true"}
      - {name: APP_HOST, value: $(params.host)}
      - {name: RELEASE, value: $(app.imageTag)}
    envFrom:
      - secretRef: {name: $(app.name)-env}
    resources:
      requests: {cpu: 10m, memory: 256Mi}
      limits: {memory: 1Gi}
    securityContext: {readOnlyRootFilesystem: true, allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
    startupProbe: {httpGet: {path: /up, port: http}, periodSeconds: 2, failureThreshold: 60}
    readinessProbe: {httpGet: {path: /ready, port: http}}
    livenessProbe: {httpGet: {path: /up, port: http}, failureThreshold: 6}
    volumeMounts:
      - {name: tmp, mountPath: /tmp}
    serviceAccount: {create: true}
    childLabels: {team: $(params.team)}
    pod:
      labels: {team: $(params.team)}
      securityContext: {runAsNonRoot: true, runAsUser: 1001, seccompProfile: {type: RuntimeDefault}}
      volumes:
        - {name: tmp, emptyDir: {}}
      extraContainers:
        - name: proxy
          image: nginxinc/nginx-unprivileged:1.29
          ports: [{name: proxy, containerPort: 8080}]
          readinessProbe: {tcpSocket: {port: proxy}}
          lifecycle: {preStop: {sleep: {seconds: 5}}}
          resources: {requests: {cpu: 5m, memory: 32Mi}, limits: {memory: 128Mi}}
          securityContext: {readOnlyRootFilesystem: true, allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
          volumeMounts: [{name: tmp, mountPath: /tmp, subPath: proxy}]
    configFiles:
      - path: /etc/nginx/conf.d/default.conf
        containers: [proxy]
        content: |
          server {
            listen 8080;
            server_name $(params.host);
            client_max_body_size $(params.maxUpload);
            add_header X-Served-By $(app.name) always;
            location / {
              proxy_pass http://127.0.0.1:3000;
              proxy_set_header Host $host;
            }
          }
    service:
      ports: [{name: http, port: 80, targetPort: proxy}]
    ingress:
      className: nginx
      hosts: [$(params.host)]
    disruptionBudget: {maxUnavailable: 1}
    rollout: {autoRollback: true}

  processDefaults:
    omit: {containers: [proxy]}
    ports: [{name: metrics, containerPort: 9394}]
    cronJob: {concurrencyPolicy: Forbid}

  companions:
    - apiVersion: external-secrets.io/v1
      kind: ExternalSecret
      metadata: {name: $(app.name)-env}
      spec:
        secretStoreRef: {kind: ClusterSecretStore, name: platform}
        dataFrom: [{extract: {key: $(app.namespace)/$(params.team)/$(app.name)}}]
    - apiVersion: rbac.authorization.k8s.io/v1
      kind: Role
      metadata: {name: $(app.name)}
      rules:
        - {apiGroups: [""], resources: [configmaps], resourceNames: [$(app.name)-flags], verbs: [get, watch]}
    - apiVersion: rbac.authorization.k8s.io/v1
      kind: RoleBinding
      metadata: {name: $(app.name)}
      roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: $(app.name)}
      subjects: [{kind: ServiceAccount, name: $(app.name)}]

  options:
    - name: metrics
      default: true
      description: Prometheus scrapes the web process and each worker.
      defaults:
        monitoring: {port: metrics}
    - name: migrate
      description: Each release first migrates the database.
      defaults:
        hooks:
          preDeploy: {command: [bin/rails, "db:migrate"]}
    - name: assets
      description: Each release first uploads the app's assets.
      defaults:
        processes:
          - name: upload-assets
            hook: {phase: PreDeploy, timeoutSeconds: 300}
            image: amazon/aws-cli:2.27.0
            args: [s3, sync, /assets, "s3://example-assets/$(app.name)/"]
            omit: {command: true, envFrom: true}
            env: [{name: HOME, value: /tmp}]
            volumeMounts: [{name: assets, mountPath: /assets}]
            pod:
              volumes: [{name: assets, emptyDir: {}}]
              initContainers:
                - name: copy-assets
                  image: $(app.imageRef)
                  command: [cp, -R, public/assets/., /assets]
                  securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
                  volumeMounts: [{name: assets, mountPath: /assets}]

  rollout:
    maxConcurrent: 10%
    waves:
      - selector:
          matchLabels: {tier: staging}
