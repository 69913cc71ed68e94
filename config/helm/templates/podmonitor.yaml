{{- if .Values.podMonitor.enabled }}
{{- /* Named for its node, a series outlives its pod. */}}
{{- $byNode := dict "sourceLabels" (list "__meta_kubernetes_pod_node_name") "targetLabel" "instance" }}
{{- /* These three would name gputally itself, and be taken for a workload's. */}}
{{- $notOurOwn := dict "action" "labeldrop" "regex" "namespace|pod|container" }}
{{- $relabelings := concat (list $byNode) (.Values.podMonitor.endpoint.relabelings | default list) (list $notOurOwn) }}
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
{{ include "gputally.metadata" (list . "" .Values.podMonitor.labels) }}
spec:
  selector:
    matchLabels: {{- include "gputally.labels" . | nindent 6 }}
  podMetricsEndpoints:
    - {{ merge (dict "relabelings" $relabelings) .Values.podMonitor.endpoint (dict "port" "metrics") | toJson }}
{{- end }}
