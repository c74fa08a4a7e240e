# Apply this once for each Prometheus. Its queries cover every namespace, so a second copy doubles each alert.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - prometheusrule.yaml
