# Every setting, away from its default, but for upstream.api_key, which can't stand beside api_key_file.
upstream:
  url: http://127.0.0.1:8001/v1
  api_key_file: secrets/probe-key
  headers: {X-Team: search}
  query: {api-version: 2024-10-21}
  body: {priority: 10}
  probe_path: /v1/completions
  ca_file: secrets/ca.pem
  connect_timeout: 500ms
  idle_timeout: 1h30m
server:
  listen: 127.0.0.1:8081
  admin: "[::1]:9465"
  drain_timeout: 45
sampling:
  rate: 5%
  content: shape
  max_age: 1m
  text_in_evidence: true
probes:
  enabled: [arithmetic, context, tasks]
  levels: {perturbation: [lookup, total]}
  models: [llama-*, simulated]
  interval: off
  tokens_per_hour: 50000
  max_context_tokens: 4000
  max_answer_tokens: 2048
  max_live_inflight: 8
  concurrency: 2
  timeout: 2m
  startup_grace: 10m
  paused: true
  seed: 7
baseline:
  learn: false
  trials: 50
files:
  rules: rules.yaml
  tasks: tasks.yaml
  baseline: baseline.json
  state_dir: state
  observations: observations.jsonl
