apiVersion: 1
providers:
  - name: Sentinel
    folder: Sentinel
    type: file
    options:
      path: /var/lib/grafana/dashboards
