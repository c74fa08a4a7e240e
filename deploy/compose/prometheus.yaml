global:
  # Short, so that a first alert shows within seconds.
  scrape_interval: 5s
  evaluation_interval: 5s
rule_files:
  - sentinel-rules.yaml
alerting:
  alertmanagers:
    - static_configs:
        - targets: ["alertmanager:9093"]
scrape_configs:
  - job_name: sentinel
    static_configs:
      - targets: ["sentinel:9464"]
        # Alerts link to this address, and a browser can't resolve the name of a service.
        labels: {instance: "127.0.0.1:9464"}
