# gputally, Prometheus and Grafana: docker compose -f docker/compose.yml up
# Add "-f docker/compose.nvidia.yml" for NVIDIA GPUs, or "-f docker/compose.demo.yml" for none.
name: gputally

services:
  gputally:
    build: {context: .., dockerfile: docker/Dockerfile}
    restart: unless-stopped
    read_only: true
    # For use per process. Capabilities reach only a container's root; docs/security.md explains them.
    pid: host
    user: "0"
    cap_drop: [ALL]
    cap_add: [SYS_PTRACE, DAC_READ_SEARCH, PERFMON, SYSLOG]
    devices: ["/dev/kmsg:/dev/kmsg:r"]  # with SYSLOG, for GPUs' faults
    security_opt: ["no-new-privileges:true", "apparmor=unconfined"]
    # For containers' names. These files hold their secrets too, which gputally does not keep.
    volumes: ["${DOCKER_ROOT:-/var/lib/docker}/containers:/var/lib/docker/containers:ro"]
    ports: ["127.0.0.1:10478:10478"]

  prometheus:
    image: prom/prometheus:v3.5.0
    restart: unless-stopped
    volumes:
      - ./prometheus.yml:/etc/prometheus/prometheus.yml:ro
      - ../config/prometheus/alerts.yml:/etc/prometheus/alerts.yml:ro
      - prometheus:/prometheus
    ports: ["127.0.0.1:9090:9090"]

  grafana:
    image: grafana/grafana:12.1.0
    restart: unless-stopped
    environment:
      PROMETHEUS_URL: http://prometheus:9090
      GF_AUTH_ANONYMOUS_ENABLED: "true"
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/dashboards/gputally/fleet.json
    volumes:
      - ../grafana/provisioning:/etc/grafana/provisioning:ro
      - ../grafana/dashboards:/etc/grafana/dashboards/gputally:ro
      - grafana:/var/lib/grafana
    ports: ["127.0.0.1:3000:3000"]

volumes:
  prometheus:
  grafana:
