package importer

const (
	helmPrefix  = "helm.sh/"
	helmRelease = "meta.helm.sh/release-name"

	helmWarning = `Warning: Helm manages these objects. Do not run "helm uninstall" or "helm upgrade", which would delete or overwrite them. To leave Helm:
  1. { helm get manifest RELEASE; helm get hooks RELEASE; } | kubectl appservice import -f - --rest rest.yaml > apps.yaml
  2. kubectl apply -f apps.yaml && kubectl wait --for=condition=Ready -f apps.yaml
  3. kubectl delete secret -l owner=helm,name=RELEASE    # only Helm's own records
  4. Keep apps.yaml and rest.yaml in place of the chart.`
)
