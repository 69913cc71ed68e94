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
podAnnotations: {}

resources:
  requests: {cpu: 10m, memory: 64Mi}
  limits: {memory: 512Mi}

# docs/security.md explains each. Kubernetes passes capabilities only to root, so with any the
# container runs as root, and with none as nobody.
capabilities: [SYS_PTRACE, DAC_READ_SEARCH, PERFMON]

extraArgs: []

# A Secret that holds web.yml for --web.config.file, and the files that it names.
webConfigSecret: ""

# These two need the Prometheus Operator. Give them the labels that your Prometheus selects.
podMonitor:
  enabled: false
  labels: {}
  endpoint: {interval: 15s}  # with webConfigSecret, add scheme, tlsConfig or basicAuth
prometheusRule:
  enabled: false
  labels: {}

# ConfigMaps for Grafana's dashboard sidecar.
dashboards:
  enabled: false
  labels: {grafana_dashboard: "1"}
