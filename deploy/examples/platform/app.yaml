apiVersion: app.nebula.io/v1
kind: AppService
metadata:
  name: orders
spec:
  appServiceClassName: rails
  image: localhost/orders:v1
  classOptions: {migrate: true, assets: true}
  classParameters: {team: checkout}
  ingress: {paths: [/]}
  processes:
    - name: worker
      command: [bundle, exec, sidekiq]
    - name: cleanup
      command: [bin/rails, "carts:expire"]
      cronJob: {schedule: "0 3 * * *"}
