apiVersion: flagger.app/v1beta1
kind: Canary
metadata:
  name: vllm
spec:
  # Blue/green, with no mesh. Sentinel asks its own questions, so the canary needs no traffic and gets none.
  provider: kubernetes
  targetRef: {apiVersion: apps/v1, kind: Deployment, name: vllm}
  progressDeadlineSeconds: 1800
  service: {port: 8000, targetPort: 8080}
  analysis:
    interval: 1m
    iterations: 2
    # Flagger can't wait for a verdict: each check before one counts as failed. So this is the time allowed, in
    # intervals. Most comparisons take minutes, but one that spends the hour's tokens goes on in the next hour.
    threshold: 90
    metrics:
      - name: no-worse
        templateRef: {name: sentinel}
        thresholdRange: {min: 1}
