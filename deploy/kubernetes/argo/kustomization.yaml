# ../vllm, rolled out by Argo Rollouts behind Sentinel's gate.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../vllm
  - analysistemplate.yaml
  - rollout.yaml
patches:
  # The Rollout runs the pods. Over a running ../vllm, this stops the old pod before the new one is ready.
  - target: {kind: Deployment, name: vllm}
    patch: |
      - {op: replace, path: /spec/replicas, value: 0}
