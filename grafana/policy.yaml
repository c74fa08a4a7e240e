# Routes for Sentinel's alerts. A provisioned policy replaces all of Grafana's own, so this file is not in provisioning/.
# Copy it to provisioning/alerting/, or add its routes to yours.
apiVersion: 1
muteTimes:
  - orgId: 1
    name: sentinel-always
    time_intervals:
      - weekdays: ["sunday:saturday"]
policies:
  - orgId: 1
    receiver: sentinel-team
    group_by: [alertname, namespace, job, revision, model]
    routes:
      # One alert with the scope `revision` stands for these.
      - receiver: sentinel-team
        object_matchers: [[rolled_up, "=", "true"]]
        mute_time_intervals: [sentinel-always]
      - receiver: sentinel-on-call
        object_matchers: [[severity, "=", critical], [scope, "=~", revision|pod|fleet]]
