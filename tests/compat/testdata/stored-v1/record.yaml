apiVersion: v1
data:
  record.json: '{"version":1,"good":{"id":"d046c0fe9e","template":{"metadata":{"labels":{"app":"shop","app.nebula.io/track":"stable","team":"a"}},"spec":{"volumes":[{"name":"tmp","emptyDir":{}},{"name":"config-files","configMap":{"name":"shop-files-1c15b5fc7a"}}],"containers":[{"name":"shop","image":"shop:1","ports":[{"name":"http","containerPort":8080,"protocol":"TCP"}],"env":[{"name":"MODE","value":"production"}],"resources":{"requests":{"cpu":"100m"}},"volumeMounts":[{"name":"config-files","readOnly":true,"mountPath":"/etc/shop.conf","subPath":"file-55a162cc15"}],"readinessProbe":{"tcpSocket":{"port":8080}},"lifecycle":{"preStop":{"sleep":{"seconds":5}}}}],"serviceAccountName":"shop","serviceAccount":"shop"}}},"target":"16552e93f2","attempt":1,"started":"2026-12-25T10:08:31.536361195Z","job":"shop-deploy-16552e93f2","hookDone":true,"hookHash":"84d7a89373","stepsHash":"97d1720706","step":2,"stepBegan":"2026-12-25T10:08:33.916211234Z"}'
kind: ConfigMap
metadata:
  labels:
    app: shop
    app.nebula.io/name: shop
  name: shop-release
  ownerReferences:
  - apiVersion: app.nebula.io/v1
    blockOwnerDeletion: true
    controller: true
    kind: AppService
    name: shop
    uid: 6f69f1b4-f368-4ca0-a941-4ba629b728ae
