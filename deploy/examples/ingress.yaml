# An Ingress with TLS. The annotation has cert-manager, if installed, fill the Secret.
apiVersion: app.nebula.io/v1
kind: AppService
metadata:
  name: site
spec:
  image: nginx:1.25
  port: 80
  ingress:
    className: traefik
    hosts: [www.example.com]
    tlsSecretName: site-tls
    annotations: {cert-manager.io/cluster-issuer: letsencrypt}
