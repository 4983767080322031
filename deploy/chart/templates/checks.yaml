{{- /* What values.schema.json cannot say: values that contradict each other. */ -}}
{{- if and (gt (int .Values.replicas) 1) (not .Values.leaderElection.enabled) -}}
{{- fail "replicas above 1 need leaderElection.enabled=true, or the operators would work against each other" -}}
{{- end -}}

{{- $taken := dict "8081" "the health probes" -}}
{{- range $server := list "metrics" "webhook" -}}
{{- $values := get $.Values $server -}}
{{- if $values.enabled -}}
{{- $port := toString $values.port -}}
{{- with get $taken $port }}{{ fail (printf "%s.port %s is taken by %s: choose another" $server $port .) }}{{ end -}}
{{- $_ := set $taken $port (printf "%s.port" $server) -}}
{{- end -}}
{{- end -}}

{{- range $key, $_ := include "appservice-operator.labels" . | fromYaml -}}
{{- if hasKey (default dict $.Values.podLabels) $key -}}
{{- fail (printf "podLabels may not set %s, which the chart sets itself" $key) -}}
{{- end -}}
{{- end -}}
