{{- $hasAppArmorField := semverCompare ">=1.30.0-0" .Capabilities.KubeVersion.Version }}
{{- $annotations := deepCopy .Values.podAnnotations }}
{{- if and .Values.capabilities (not $hasAppArmorField) }}
{{- $_ := set $annotations "container.apparmor.security.beta.kubernetes.io/gputally" "unconfined" }}
{{- end }}
apiVersion: apps/v1
kind: DaemonSet
{{ include "gputally.metadata" (list . "" dict) }}
spec:
  selector:
    matchLabels: {{- include "gputally.labels" . | nindent 6 }}
  updateStrategy:
    rollingUpdate: {maxUnavailable: 10%}
  template:
    metadata:
      labels: {{ merge (include "gputally.labels" . | fromYaml) .Values.podLabels | toJson }}
      annotations: {{ toJson $annotations }}
    spec:
      hostPID: true
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: 10
      {{- with .Values.runtimeClassName }}
      runtimeClassName: {{ quote . }}
      {{- end }}
      {{- with .Values.serviceAccountName }}
      serviceAccountName: {{ quote . }}
      {{- end }}
      affinity: {{ toJson .Values.affinity }}
      priorityClassName: {{ quote .Values.priorityClassName }}
      nodeSelector: {{ merge (dict) .Values.nodeSelector (dict "kubernetes.io/os" "linux") | toJson }}
      tolerations: {{ toJson .Values.tolerations }}
      imagePullSecrets: {{ toJson .Values.image.pullSecrets }}
      containers:
        - name: gputally
          image: {{ printf "%s:%s" .Values.image.repository (.Values.image.tag | default .Chart.AppVersion | toString) | quote }}
          args:
            - --path.sysfs=/host/sys
            - --web.listen-address=:{{ int .Values.port }}
            {{- if .Values.mountPodLogs }}
            - --path.logs=/host/log
            {{- end }}
            {{- if .Values.webConfigSecret }}
            - --web.config.file=/etc/gputally/web.yml
            {{- end }}
            {{- range .Values.extraArgs }}
            - {{ quote . }}
            {{- end }}
          env:
            {{- range $name, $value := .Values.env }}
            - {{ merge (dict "name" $name) (ternary $value (dict "value" (toString $value)) (kindIs "map" $value)) | toJson }}
            {{- end }}
          ports:
            - {name: metrics, containerPort: {{ int .Values.port }}}
          livenessProbe: {{ include "gputally.probe" (list . "/-/healthy") }}
          readinessProbe: {{ include "gputally.probe" (list . "/-/ready") }}
          resources: {{ toJson .Values.resources }}
          securityContext: {{ mergeOverwrite (include "gputally.securityContext" . | fromYaml) .Values.securityContext | toJson }}
          volumeMounts:
            - {name: sys, mountPath: /host/sys, readOnly: true}
            {{- if .Values.mountPodLogs }}
            - {name: pod-logs, mountPath: /host/log/pods, readOnly: true}
            - {name: container-logs, mountPath: /host/log/containers, readOnly: true}
            {{- end }}
            {{- if .Values.kubeletRoot }}
            - {name: pod-resources, mountPath: /var/lib/kubelet/pod-resources, readOnly: true}
            {{- end }}
            {{- range .Values.volumeMounts }}
            - {{ toJson . }}
            {{- end }}
            {{- if .Values.webConfigSecret }}
            - {name: web, mountPath: /etc/gputally, readOnly: true}
            {{- end }}
      volumes:
        - {name: sys, hostPath: {path: /sys}}
        {{- if .Values.mountPodLogs }}
        - {name: pod-logs, hostPath: {path: /var/log/pods}}
        - {name: container-logs, hostPath: {path: /var/log/containers}}
        {{- end }}
        {{- with .Values.kubeletRoot }}
        {{- /* The folder, since a kubelet makes a new socket at each start. */}}
        - {name: pod-resources, hostPath: {path: {{ printf "%s/pod-resources" . | quote }}}}
        {{- end }}
        {{- range .Values.volumes }}
        - {{ toJson . }}
        {{- end }}
        {{- with .Values.webConfigSecret }}
        - {name: web, secret: {secretName: {{ quote . }}}}
        {{- end }}
