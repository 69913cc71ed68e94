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

{{- define "gputally.securityContext" -}}
{{- /* Kubernetes refuses to forbid it beside any of these. */}}
allowPrivilegeEscalation: {{ or (has "SYS_ADMIN" .Values.capabilities) .Values.securityContext.privileged .Values.kernelLog }}
privileged: {{ .Values.kernelLog }}
readOnlyRootFilesystem: true
seccompProfile: {type: RuntimeDefault}
capabilities: {drop: [ALL], add: {{ toJson .Values.capabilities }}}
{{- if or .Values.capabilities .Values.kernelLog }}
runAsUser: 0
{{- /* The runtime's own profiles hide processes that are confined otherwise. */}}
seLinuxOptions: {type: spc_t}
{{- if semverCompare ">=1.30.0-0" .Capabilities.KubeVersion.Version }}
appArmorProfile: {type: Unconfined}
{{- end }}
{{- else }}
runAsUser: 65534
runAsNonRoot: true
{{- end }}
{{- end }}
