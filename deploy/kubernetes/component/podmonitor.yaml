apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: sentinel
  labels:
    app.kubernetes.io/name: sentinel
spec:
  selector:
    matchLabels:
      sentinel-sidecar: enabled
  podMetricsEndpoints:
    - port: sentinel-admin
      interval: 30s
      relabelings:
        # Fleet alerts pool by revision, so that healthy pods don't hide a bad canary.
        - action: replace
          sourceLabels: [__meta_kubernetes_pod_label_pod_template_hash]
          targetLabel: revision
