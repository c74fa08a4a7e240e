# Sentinel, Prometheus, Alertmanager and Grafana on one machine. docs/deployment.md has the steps.
# Ports are published on loopback only, since none of these asks for a login.
name: sentinel

services:
  sentinel:
    build:
      context: ../..
      dockerfile: deploy/Dockerfile
    command:
      - run
      - --listen=0.0.0.0:8080
      - --admin=0.0.0.0:9464
      - --rules=/etc/sentinel/default.yaml
      - --state-dir=/var/lib/sentinel
    environment:
      SENTINEL_UPSTREAM__URL: ${SENTINEL_UPSTREAM__URL:-http://host.docker.internal:8000}
      SENTINEL_UPSTREAM__API_KEY: ${SENTINEL_UPSTREAM__API_KEY:-}
      SENTINEL_PROBES__MODELS: ${SENTINEL_PROBES__MODELS:-}
      SENTINEL_PROBES__TOKENS_PER_HOUR: ${SENTINEL_PROBES__TOKENS_PER_HOUR:-}
      SENTINEL_SAMPLING__CONTENT: ${SENTINEL_SAMPLING__CONTENT:-}
      SENTINEL_FILES__ON_ERROR: relay
    extra_hosts: ["host.docker.internal:host-gateway"]
    ports: ["127.0.0.1:8080:8080", "127.0.0.1:9464:9464"]
    volumes:
      # The whole folder: a mount of one file goes stale when an editor replaces it.
      - ../../rules:/etc/sentinel:ro
      - sentinel:/var/lib/sentinel
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    stop_grace_period: 10m
    restart: unless-stopped

  prometheus:
    image: prom/prometheus:v3.5.0
    command:
      - --config.file=/etc/prometheus/prometheus.yaml
      - --storage.tsdb.path=/prometheus
      - --web.external-url=http://127.0.0.1:9090
    ports: ["127.0.0.1:9090:9090"]
    volumes:
      - ./prometheus.yaml:/etc/prometheus/prometheus.yaml:ro
      - ../../rules/prometheus.yaml:/etc/prometheus/sentinel-rules.yaml:ro
      - prometheus:/prometheus
    restart: unless-stopped

  alertmanager:
    image: prom/alertmanager:v0.28.1
    command:
      - --config.file=/etc/alertmanager/alertmanager.yaml
      - --storage.path=/alertmanager
      - --web.external-url=http://127.0.0.1:9093
      - --cluster.listen-address=
    ports: ["127.0.0.1:9093:9093"]
    volumes:
      - ../../rules/alertmanager.yaml:/etc/alertmanager/alertmanager.yaml:ro
      - ../../rules/notification.tmpl:/etc/alertmanager/notification.tmpl:ro
      - alertmanager:/alertmanager
    restart: unless-stopped

  grafana:
    image: grafana/grafana:12.1.0
    environment:
      GF_AUTH_ANONYMOUS_ENABLED: "true"
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /var/lib/grafana/dashboards/sentinel.json
    ports: ["127.0.0.1:3000:3000"]
    volumes:
      - ../../grafana/provisioning:/etc/grafana/provisioning:ro
      - ../../grafana/dashboards:/var/lib/grafana/dashboards:ro
    restart: unless-stopped

volumes:
  sentinel:
  prometheus:
  alertmanager:
