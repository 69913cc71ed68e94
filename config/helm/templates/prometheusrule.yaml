{{- if .Values.prometheusRule.enabled }}
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
{{ include "gputally.metadata" (list . "" .Values.prometheusRule.labels) }}
spec:
  groups: {{- concat (.Files.Get "files/alerts.yml" | fromYaml).groups (.Files.Get "files/fleet.yml" | fromYaml).groups | toYaml | nindent 4 }}
{{- end }}
