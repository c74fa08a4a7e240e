# An example that reaches nobody. Put in your own type and settings, then route to it: docs/grafana.md has a policy.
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
