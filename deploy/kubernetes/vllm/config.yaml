# Sentinel's settings: see docs/settings.md. Only probes.paused takes effect without a restart.
upstream:
  url: http://127.0.0.1:8000
  api_key_file: /etc/sentinel-key/api-key  # remove it if the model needs no key
probes:
  # Covers the model's image pull and loading. Keep it under the 30m of ProbesAbsent.
  startup_grace: 25m
baseline:
  # The fleet records one. A pod that learnt its own, while the fleet was out of reach, could learn a fault.
  learn: false
fleet:
  # How many pods may leave the Service while they page. See docs/fleet.md.
  max_ejected: 0
files:
  rules: rules.yaml
