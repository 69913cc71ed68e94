{{- if .Values.podMonitor.enabled }}
{{- /* Named for its node, a series outlives its pod. */}}
{{- $byNode := dict "sourceLabels" (list "__meta_kubernetes_pod_node_name") "targetLabel" "instance" }}
{{- $notByPod := dict "action" "labeldrop" "regex" "pod" }}
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
{{ include "gputally.metadata" (list . "" .Values.podMonitor.labels) }}
spec:
  selector:
    matchLabels: {{- include "gputally.labels" . | nindent 6 }}
  podMetricsEndpoints:
    - {{ merge (dict) .Values.podMonitor.endpoint (dict "port" "metrics" "relabelings" (list $byNode $notByPod)) | toJson }}
{{- end }}
