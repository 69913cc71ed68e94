image:
  repository: localhost/gputally  # set it to where you pushed the image of docker/Dockerfile
  tag: ""  # the chart's appVersion when empty
  pullSecrets: []

# "nvidia" on NVIDIA nodes, unless it is their default runtime. It injects NVML, and takes no GPU
# from workloads.
runtimeClassName: ""
nodeSelector: {}
tolerations:
  - {key: nvidia.com/gpu, operator: Exists}
  - {key: amd.com/gpu, operator: Exists}
  - {key: gpu.intel.com/i915, operator: Exists}
  - {key: gpu.intel.com/xe, operator: Exists}
priorityClassName: ""
affinity: {}
podAnnotations: {}
podLabels: {}
serviceAccountName: ""  # an existing one; gputally never calls the API server
port: 10478

# For who holds each GPU. It is /var/snap/microk8s/common/var/lib/kubelet on MicroK8s, and
# /var/lib/k0s/kubelet on k0s. When empty, the kubelet is not asked.
kubeletRoot: /var/lib/kubelet
# The file names of the pods' logs tell which pod a process is in. No log is opened.
mountPodLogs: true

resources:
  requests: {cpu: 10m, memory: 64Mi}
  limits: {memory: 512Mi}

# docs/security.md explains each. Kubernetes passes capabilities only to root, so with any the
# container runs as root, and with none as nobody.
capabilities: [SYS_PTRACE, DAC_READ_SEARCH, PERFMON]
# Read the kernel's log, for the faults that only it tells of. Kubernetes lets only a privileged
# container open /dev/kmsg, so this makes it one.
kernelLog: false
securityContext: {}  # the container's; it is laid over the chart's own

extraArgs: []
env:  # each value is a text, or {valueFrom: ...}
  NVIDIA_VISIBLE_DEVICES: all
volumes: []
volumeMounts: []

# A Secret that holds web.yml for --web.config.file, and the files that it names.
webConfigSecret: ""

# These two need the Prometheus Operator. Give them the labels that your Prometheus selects.
podMonitor:
  enabled: false
  labels: {}
  # With webConfigSecret, add scheme, tlsConfig or basicAuth. Its relabelings add to the chart's.
  endpoint: {interval: 15s}
prometheusRule:
  enabled: false
  labels: {}
  dcgmNames: false  # also record dcgm-exporter's names

# ConfigMaps for Grafana's dashboard sidecar.
dashboards:
  enabled: false
  labels: {grafana_dashboard: "1"}
