# Apply this once, in a namespace that Grafana's sidecar watches. The dashboard covers every namespace.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - configmap.yaml
