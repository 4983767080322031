# A nightly copy of one volume to another, and a recommendation for the app's requests.
# Without the VerticalPodAutoscaler's CRD, remove the last line.
apiVersion: app.nebula.io/v1
kind: AppService
metadata:
  name: files
spec:
  image: nginx:1.25
  port: 80
  storage:
    - {name: site, size: 1Gi, mountPath: /usr/share/nginx/html}
    - {name: backups, size: 5Gi, mountPath: /backups}
  backup:
    schedule: "0 3 * * *"
    timeZone: Europe/Paris
    save:
      command: [sh, -ec, "tar -C /usr/share/nginx/html -cf /backups/new.tar . ; mv /backups/new.tar /backups/site.tar"]
    restore:
      command: [tar, -C, /usr/share/nginx/html, -xf, /backups/site.tar]
  verticalAutoscaling: {mode: Recommend}
