# Examples that reach nobody. Put in your own types and settings, then route to them: docs/grafana.md has a policy.
# No policy is provisioned here, because one would replace all of Grafana's existing routes.
apiVersion: 1
contactPoints:
  - orgId: 1
    name: sentinel-on-call
    receivers:
      - uid: sentinel-on-call
        type: email
        settings:
          addresses: on-call@example.invalid
  - orgId: 1
    name: sentinel-team
    receivers:
      - uid: sentinel-team
        type: email
        settings:
          addresses: team@example.invalid
