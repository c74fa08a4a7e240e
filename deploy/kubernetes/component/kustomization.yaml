# Adds Sentinel to each Deployment that has the label `sentinel-sidecar: enabled`. It changes no other container and
# no Service, so traffic takes its old path until you move it. ../vllm shows what your own kustomization supplies.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources:
  - podmonitor.yaml
patches:
  - path: sidecar.yaml
    target:
      kind: Deployment
      labelSelector: sentinel-sidecar=enabled
