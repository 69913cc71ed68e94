global: {scrape_interval: 15s, evaluation_interval: 15s}
rule_files: [alerts.yml]
scrape_configs:
  - job_name: gputally
    static_configs:
      - targets: ["gputally:10478"]
