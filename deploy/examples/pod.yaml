# Containers around the main one, an identity of its own, and restricted Pod Security.
apiVersion: app.nebula.io/v1
kind: AppService
metadata:
  name: hardened
spec:
  image: nginxinc/nginx-unprivileged:1.25
  port: 8080
  readinessProbe:
    httpGet: {path: /, port: http}
  volumeMounts:
    - {name: site, mountPath: /usr/share/nginx/html}
  securityContext: &restricted
    allowPrivilegeEscalation: false
    capabilities: {drop: [ALL]}
  serviceAccount: {create: true}
  pod:
    securityContext:
      runAsNonRoot: true
      runAsUser: 101
      seccompProfile: {type: RuntimeDefault}
    volumes:
      - {name: site, emptyDir: {}}
    initContainers:
      - name: build
        image: busybox:1.36
        command: [sh, -c, echo hello > /site/index.html]
        volumeMounts: [{name: site, mountPath: /site}]
        securityContext: *restricted
    extraContainers:
      - name: clock
        image: busybox:1.36
        command: [sh, -c, "trap exit TERM; while true; do date > /site/now; sleep 1; done"]
        volumeMounts: [{name: site, mountPath: /site}]
        securityContext: *restricted
