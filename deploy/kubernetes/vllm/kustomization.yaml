# vLLM with Sentinel beside it. docs/deployment.md has the steps.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - deployment.yaml
  - service.yaml
  - networkpolicy.yaml
  - ../alerts
components:
  - ../component
images:
  # No image is published. Build it, push it, and name it here.
  - name: sentinel-sidecar
    newName: registry.example.com/sentinel-sidecar
configMapGenerator:
  - name: sentinel
    files:
      - config.yaml
      - rules.yaml
    options:
      # With a hash in its name, each edit to a rule would restart the model.
      disableNameSuffixHash: true
