# An example for the alerts in prometheus.yaml. It sends nothing until you fill in the receivers.
# Check an edit with: amtool check-config alertmanager.yaml
route:
  receiver: ticket
  # One notification for a fault, however many pods and slices show it.
  group_by: [alertname, namespace, job, revision, model]
  # A warning is often a lasting trait of the model.
  repeat_interval: 24h
  routes:
    - matchers: [severity="critical"]
      receiver: page
      repeat_interval: 4h
    - matchers: [severity="info"]
      receiver: nobody

inhibit_rules:
  # A fleet alert stands for the same alert from its pods. Another revision's pods still speak for themselves.
  - source_matchers: [scope="fleet"]
    target_matchers: [scope="pod"]
    equal: [alertname, namespace, job, revision, model, slice, severity]

receivers:
  - name: page
    # pagerduty_configs:
    #   - routing_key: YOUR_KEY
  - name: ticket
    # webhook_configs:
    #   - url: https://tickets.example.invalid/hook
  - name: nobody
