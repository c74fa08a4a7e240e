# Sentinel's settings: see docs/settings.md. Only probes.paused takes effect without a restart.
upstream:
  url: http://127.0.0.1:8000
  api_key_file: /etc/sentinel-key/api-key  # remove it if the model needs no key
probes:
  # Covers the model's image pull and loading. Keep it under the 30m of ProbesAbsent.
  startup_grace: 25m
baseline:
  # A bad rollout starts new pods, and a baseline learnt there would learn the fault.
  learn: false
files:
  rules: rules.yaml
  baseline: baseline.json
