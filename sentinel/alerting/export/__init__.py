"""The rules as Prometheus and Grafana alerts."""
