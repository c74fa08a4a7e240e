# ../vllm, rolled out by Flagger behind Sentinel's gate.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../vllm
  - metrictemplate.yaml
  - canary.yaml
patches:
  # Flagger writes the Services, and scales the Deployment to zero between rollouts.
  - patch: |
      {$patch: delete, apiVersion: v1, kind: Service, metadata: {name: vllm}}
  - target: {kind: Deployment, name: vllm}
    patch: |
      - {op: remove, path: /spec/replicas}
  # The stable pods get another name, and would be left with an open admin port.
  - target: {kind: NetworkPolicy, name: vllm}
    patch: |
      - op: replace
        path: /spec/podSelector
        value:
          matchExpressions:
            - {key: app.kubernetes.io/name, operator: In, values: [vllm, vllm-primary]}
  # Otherwise each edit to a rule would start a rollout, and reach the stable pods only by restarting them.
  - patch: |
      apiVersion: v1
      kind: ConfigMap
      metadata:
        name: sentinel
        annotations: {flagger.app/config-tracking: disabled}
