apiVersion: argoproj.io/v1alpha1
kind: Rollout
metadata:
  name: vllm
spec:
  replicas: 1
  progressDeadlineSeconds: 1800
  selector:
    matchLabels:
      app.kubernetes.io/name: vllm
  # The pods are the Deployment's, sidecar included. A Rollout with a template of its own takes the label itself.
  workloadRef: {apiVersion: apps/v1, kind: Deployment, name: vllm}
  strategy:
    canary:
      maxSurge: 1
      maxUnavailable: 0
      steps:
        # One new pod beside the old one. It takes its share of live traffic while it is judged.
        - setWeight: 50
        - analysis:
            templates:
              - templateName: sentinel
            args:
              - name: namespace
                valueFrom:
                  fieldRef: {fieldPath: metadata.namespace}
              - name: revision
                valueFrom: {podTemplateHashValue: Latest}
