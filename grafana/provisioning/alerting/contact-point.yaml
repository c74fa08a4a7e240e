# Examples that reach nobody. Put in your own types and settings, then route to them as grafana/policy.yaml does.
apiVersion: 1
contactPoints:
  - orgId: 1
    name: sentinel-on-call
    receivers:
      - uid: sentinel-on-call
        type: email
        settings:
          addresses: on-call@example.invalid
          subject: '{{ template "sentinel.title" . }}'
          message: '{{ template "sentinel.text" . }}'
  - orgId: 1
    name: sentinel-team
    receivers:
      - uid: sentinel-team
        type: email
        settings:
          addresses: team@example.invalid
          subject: '{{ template "sentinel.title" . }}'
          message: '{{ template "sentinel.text" . }}'
