{{- if .Values.prometheusRule.enabled }}
{{- $groups := list }}
{{- range concat (list "alerts" "fleet") (ternary (list "dcgm-names") (list) .Values.prometheusRule.dcgmNames) }}
{{- $groups = concat $groups ($.Files.Get (printf "files/%s.yml" .) | fromYaml).groups }}
{{- end }}
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
{{ include "gputally.metadata" (list . "" .Values.prometheusRule.labels) }}
spec:
  groups: {{- toYaml $groups | nindent 4 }}
{{- end }}
