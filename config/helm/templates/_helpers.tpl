{{- define "gputally.name" -}}
{{ ternary .Release.Name (printf "%s-gputally" .Release.Name) (contains "gputally" .Release.Name) }}
{{- end }}

{{- define "gputally.labels" -}}
app.kubernetes.io/name: gputally
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{/* Takes the root context, a suffix for the name, and further labels. */}}
{{- define "gputally.metadata" -}}
{{- $root := index . 0 -}}
metadata:
  name: {{ print (include "gputally.name" $root) (index . 1) | quote }}
  namespace: {{ $root.Release.Namespace | quote }}
  labels: {{ include "gputally.labels" $root | fromYaml | merge (dict) (index . 2) | toJson }}
{{- end }}

{{/* The kubelet has no password or certificate to show. */}}
{{- define "gputally.probe" -}}
{{- if (index . 0).Values.webConfigSecret -}}
{tcpSocket: {port: metrics}, timeoutSeconds: 5}
{{- else -}}
{httpGet: {port: metrics, path: {{ index . 1 }}}, timeoutSeconds: 5}
{{- end }}
{{- end }}
