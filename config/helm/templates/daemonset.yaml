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
      labels: {{- include "gputally.labels" . | nindent 8 }}
      annotations: {{ toJson $annotations }}
    spec:
      hostPID: true
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: 10
      {{- with .Values.runtimeClassName }}
      runtimeClassName: {{ quote . }}
      {{- end }}
      priorityClassName: {{ quote .Values.priorityClassName }}
      nodeSelector: {{ merge (dict) .Values.nodeSelector (dict "kubernetes.io/os" "linux") | toJson }}
      tolerations: {{ toJson .Values.tolerations }}
      imagePullSecrets: {{ toJson .Values.image.pullSecrets }}
      containers:
        - name: gputally
          image: {{ printf "%s:%s" .Values.image.repository (.Values.image.tag | default .Chart.AppVersion | toString) | quote }}
          args:
            - --path.sysfs=/host/sys
            - --path.logs=/host/log
            {{- if .Values.webConfigSecret }}
            - --web.config.file=/etc/gputally/web.yml
            {{- end }}
            {{- range .Values.extraArgs }}
            - {{ quote . }}
            {{- end }}
          env:
            - {name: NVIDIA_VISIBLE_DEVICES, value: all}
          ports:
            - {name: metrics, containerPort: 10478}
          livenessProbe: {{ include "gputally.probe" (list . "/-/healthy") }}
          readinessProbe: {{ include "gputally.probe" (list . "/-/ready") }}
          resources: {{ toJson .Values.resources }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            seccompProfile: {type: RuntimeDefault}
            capabilities: {drop: [ALL], add: {{ toJson .Values.capabilities }}}
            {{- if .Values.capabilities }}
            runAsUser: 0
            {{- /* The runtime's own profiles hide processes that are confined otherwise. */}}
            seLinuxOptions: {type: spc_t}
            {{- if $hasAppArmorField }}
            appArmorProfile: {type: Unconfined}
            {{- end }}
            {{- else }}
            runAsUser: 65534
            runAsNonRoot: true
            {{- end }}
          volumeMounts:
            - {name: sys, mountPath: /host/sys, readOnly: true}
            - {name: pod-logs, mountPath: /host/log/pods, readOnly: true}
            - {name: container-logs, mountPath: /host/log/containers, readOnly: true}
            {{- if .Values.webConfigSecret }}
            - {name: web, mountPath: /etc/gputally, readOnly: true}
            {{- end }}
      volumes:
        - {name: sys, hostPath: {path: /sys}}
        - {name: pod-logs, hostPath: {path: /var/log/pods}}
        - {name: container-logs, hostPath: {path: /var/log/containers}}
        {{- with .Values.webConfigSecret }}
        - {name: web, secret: {secretName: {{ quote . }}}}
        {{- end }}
