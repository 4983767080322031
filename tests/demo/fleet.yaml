apiVersion: app.nebula.io/v1
kind: AppServiceClass
metadata: {name: standard}
spec:
  defaults:
    pod: {extraContainers: [{name: proxy, image: "proxy:1"}]}
  rollout:
    waves: [{selector: {matchLabels: {tier: staging}}}]
---
apiVersion: app.nebula.io/v1
kind: AppService
metadata: {name: blog-staging, labels: {tier: staging}}
spec: {appServiceClassName: standard, image: "blog:8", port: 8080}
---
apiVersion: app.nebula.io/v1
kind: AppService
metadata: {name: blog}
spec: {appServiceClassName: standard, image: "blog:7", port: 8080}
