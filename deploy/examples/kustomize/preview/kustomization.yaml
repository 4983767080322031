# A pull request's own copy of the app. CI replaces PR_NUMBER and IMAGE_TAG in the output of `kubectl kustomize`.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: shop-pr-PR_NUMBER
resources:
  - namespace.yaml
  - ../base
  - db.yaml
images:
  - {name: shop, newTag: IMAGE_TAG}
patches:
  - patch: |
      apiVersion: app.nebula.io/v1
      kind: AppService
      metadata:
        name: shop
      spec:
        ingress:
          hosts: [pr-PR_NUMBER.preview.example.com]
        dependsOn: [{name: db}]
        env:
          - {name: PGHOST, value: db}
          - {name: PGUSER, value: postgres}
          - {name: PGPASSWORD, valueFrom: {secretKeyRef: {name: db-password, key: value}}}
