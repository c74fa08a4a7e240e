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
        # Fleet alerts and gates go by revision, so that healthy pods don't hide a bad canary. The last match wins.
        - action: replace  # Deployment
          sourceLabels: [__meta_kubernetes_pod_label_pod_template_hash]
          regex: (.+)
          targetLabel: revision
        - action: replace  # Argo Rollout
          sourceLabels: [__meta_kubernetes_pod_label_rollouts_pod_template_hash]
          regex: (.+)
          targetLabel: revision
        - action: replace  # StatefulSet
          sourceLabels: [__meta_kubernetes_pod_label_controller_revision_hash]
          regex: (.+)
          targetLabel: revision
        - action: replace  # LeaderWorkerSet, whose leaders are also a StatefulSet's
          sourceLabels: [__meta_kubernetes_pod_label_leaderworkerset_sigs_k8s_io_template_revision_hash]
          regex: (.+)
          targetLabel: revision
