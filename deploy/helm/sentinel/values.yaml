image:
  # Required. No image is published: build deploy/Dockerfile and push it.
  repository: ""
  # Default: the chart's appVersion.
  tag: ""
  pullSecrets: []

# Sentinel's config file: see docs/settings.md. The chart sets the addresses, the paths and fleet.name.
# Probes borrow no user's text unless you add sampling.content: text.
config:
  upstream:
    # Required.
    url: ""
  server:
    # In seconds. How long requests in flight may hold up a rollout.
    drain_timeout: 600
  probes:
    # For each replica. Probes are billed like any other request.
    tokens_per_hour: 20000
  fleet:
    # The replicas record one baseline between them, for each of up to three models. That is billed too, once.
    recording_tokens: 500000
    # How many replicas may leave the Service while they page.
    max_ejected: 0
  files:
    # A bad rules, tasks or baseline file raises an alert, and the pod still relays.
    on_error: relay

# The replicas share a baseline, through a ConfigMap and Leases that are named for the release. See docs/fleet.md.
fleet:
  enabled: true

# An existing Secret with the key that probes use. Callers still send their own.
apiKey:
  secretName: ""
  key: api-key

# The text of each file, as in `--set-file rules=rules.yaml`. Edits reload without a restart.
# Default: the built-in rules.
rules: ""
# What `sentinel check --save-baseline` wrote. It wins over the fleet's.
baseline: ""
# Your own questions, as YAML.
tasks: ""

replicas: 1
# How long a stopping pod still accepts connections, while the Service drops it.
drainDelaySeconds: 10
# docs/deployment.md has the measurements. No CPU limit: throttling would delay live requests.
resources:
  requests: {cpu: 100m, memory: 256Mi}
  limits: {memory: 1Gi}
# More variables, such as OTEL_EXPORTER_OTLP_ENDPOINT, as in a container's `env`.
env: []

podMonitor:
  enabled: true
  # What your Prometheus selects by, such as `release: kube-prometheus-stack`.
  labels: {}

networkPolicy:
  enabled: true
  # The only namespace that may reach the admin port, which has no login.
  monitoringNamespace: monitoring
