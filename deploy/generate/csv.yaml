# What the OLM bundle says of itself. `make manifests` adds the rest from the chart.
apiVersion: operators.coreos.com/v1alpha1
kind: ClusterServiceVersion
metadata:
  annotations:
    capabilities: Seamless Upgrades
    categories: Application Runtime
    description: Runs an application from one short AppService.
  labels:
    operatorframework.io/arch.amd64: supported
    operatorframework.io/arch.arm64: supported
    operatorframework.io/os.linux: supported
spec:
  displayName: AppService Operator
  description: |
    Runs an application from one short `AppService`. The operator creates the Deployment, the Service and
    whatever else the app needs by server-side apply, keeps them right, and says whether the app is ready
    and, if not, why.

    Upgrading or removing the operator restarts no app.
  keywords: [application, deployment, server-side apply]
  maturity: alpha
  provider:
    name: appservice-operator
  installModes:
    - {type: OwnNamespace, supported: true}
    - {type: SingleNamespace, supported: true}
    - {type: MultiNamespace, supported: true}
    - {type: AllNamespaces, supported: true}
  customresourcedefinitions:
    owned:
      - name: appservices.app.nebula.io
        kind: AppService
        version: v1
        displayName: App Service
        description: An application, and how it is run and reached.
