global:
  scrape_interval: 15s  # at most 60s, the window of the peak gauges
  evaluation_interval: 15s

rule_files:
  - alerts.yml
  # - dcgm-names.yml  # for dashboards written for dcgm-exporter

scrape_configs:
  - job_name: gputally  # GputallyDown looks for this word in the job's name
    static_configs:
      - targets: ["127.0.0.1:10478"]
