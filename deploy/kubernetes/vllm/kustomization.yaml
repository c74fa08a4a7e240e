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
      # REPLACE THIS placeholder with your model's baseline. Until you do, AccuracyDrop can't fire, and no rollout's
      # gate passes. Record it while the model is healthy, and shorten the entry to `baseline.json`:
      #   sentinel check --upstream http://127.0.0.1:8000 --trials 0 --save-baseline baseline.json
      - baseline.json=simulated-baseline.json
    options:
      # With a hash in its name, each edit to a rule would restart the model.
      disableNameSuffixHash: true
