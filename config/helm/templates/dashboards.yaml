{{- if .Values.dashboards.enabled }}
{{- range $path, $contents := .Files.Glob "files/dashboards/*.json" }}
---
apiVersion: v1
kind: ConfigMap
{{ include "gputally.metadata" (list $ (print "-" (base $path | trimSuffix ".json")) $.Values.dashboards.labels) }}
data:
  gputally-{{ base $path }}: {{ toString $contents | toJson }}
{{- end }}
{{- end }}
