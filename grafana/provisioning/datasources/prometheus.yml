apiVersion: 1
datasources:
  - name: Prometheus
    type: prometheus
    access: proxy
    url: $PROMETHEUS_URL  # Grafana takes it from its environment
    isDefault: true
    jsonData:
      timeInterval: 15s  # the scrape interval, from which $__rate_interval follows
