# An example for the alerts in prometheus.yaml. It sends nothing until you fill in the receivers.
# Keep notification.tmpl beside it, and check an edit with: amtool check-config alertmanager.yaml
templates: [notification.tmpl]

route:
  receiver: ticket
  # One notification for a fault, however many pods and slices show it.
  group_by: [alertname, namespace, job, revision, model]
  # A warning is often a lasting trait of the model.
  repeat_interval: 24h
  routes:
    # One alert with scope="revision" stands for these. Each would send the page again as it joined.
    - matchers: [rolled_up="true"]
      receiver: nobody
    - matchers: [severity="critical"]
      receiver: page
      repeat_interval: 4h
    - matchers: [severity="info"]
      receiver: nobody
    # A server's change is seen before its harm is proven, so these wait for the page that would explain them.
    - matchers: &about_answers
        - severity=~"warning|info"
        - scope=~"pod|fleet"
        - alertname!~"Sentinel.*|EndpointUnresponsive|ProbeErrorsHigh|ProbesAbsent|PodEjected"
      group_wait: 10m

inhibit_rules:
  # A regression explains the warnings about that model's answers, but never a loss of sight or an ejection.
  - source_matchers: [scope="revision", severity="critical"]
    target_matchers: *about_answers
    equal: [namespace, job, revision, model]
  # A fleet alert stands for the same alert from its pods. Another revision's pods still speak for themselves.
  - source_matchers: [scope="fleet"]
    target_matchers: [scope="pod"]
    equal: [alertname, namespace, job, revision, model, slice, severity]

# Under `webhook_configs`, which takes no template, the same texts come as the annotations of each alert.
receivers:
  - name: page
    # pagerduty_configs:
    #   - routing_key: YOUR_KEY
    #     description: '{{ template "sentinel.title" . }}'
    #     details: {firing: '{{ template "sentinel.text" . }}', resolved: ''}
  - name: ticket
    # slack_configs:
    #   - api_url: https://chat.example.invalid/hook
    #     send_resolved: true
    #     title: '{{ template "sentinel.title" . }}'
    #     text: '{{ template "sentinel.text" . }}'
  - name: nobody
