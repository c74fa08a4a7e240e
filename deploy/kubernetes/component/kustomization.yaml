# Adds Sentinel to each Deployment, StatefulSet, Argo Rollout and LeaderWorkerSet that has the label
# `sentinel-sidecar: enabled`; in a LeaderWorkerSet, to the leader alone. It changes no other container and no Service,
# so traffic takes its old path until you move it. ../vllm shows what your own kustomization supplies.
# The labelled workloads of one kustomization are one fleet. Give each its own, with a namePrefix.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources:
  - podmonitor.yaml
  - fleet.yaml
  - names.yaml
configurations:
  - references.yaml
# In a kind that Kustomize doesn't know, a merge replaces whole lists, and would drop your volumes and init containers.
# So the custom kinds pass for built-in ones while the sidecar is merged.
patches:
  - target: {group: argoproj.io, kind: Rollout, labelSelector: sentinel-sidecar=enabled}
    patch: |
      # This fails for a Rollout with a workloadRef. Label the Deployment that it refers to.
      - {op: move, from: /spec/template/spec, path: /spec/template/spec}
      - {op: replace, path: /apiVersion, value: apps/v1}
      - {op: replace, path: /kind, value: ReplicaSet}
      - {op: replace, path: /metadata/labels/sentinel-sidecar, value: rollout}
  - target: {kind: LeaderWorkerSet, labelSelector: sentinel-sidecar=enabled}
    patch: |
      # This fails without a leaderTemplate. Write one: the workers serve no API to probe.
      - {op: move, from: /spec/leaderWorkerTemplate/leaderTemplate, path: /spec/template}
      - {op: replace, path: /apiVersion, value: v1}
      - {op: replace, path: /kind, value: ReplicationController}
      - {op: replace, path: /metadata/labels/sentinel-sidecar, value: leader}

  - target: {group: apps, kind: Deployment|StatefulSet, labelSelector: sentinel-sidecar=enabled}
    path: sidecar.yaml
  - target: {kind: ReplicaSet|ReplicationController, labelSelector: "sentinel-sidecar in (rollout, leader)"}
    path: sidecar.yaml

  - target: {kind: ReplicaSet, labelSelector: sentinel-sidecar=rollout}
    patch: |
      - {op: replace, path: /apiVersion, value: argoproj.io/v1alpha1}
      - {op: replace, path: /kind, value: Rollout}
      - {op: replace, path: /metadata/labels/sentinel-sidecar, value: enabled}
  - target: {kind: ReplicationController, labelSelector: sentinel-sidecar=leader}
    patch: |
      - {op: move, from: /spec/template, path: /spec/leaderWorkerTemplate/leaderTemplate}
      - {op: replace, path: /apiVersion, value: leaderworkerset.x-k8s.io/v1}
      - {op: replace, path: /kind, value: LeaderWorkerSet}
      - {op: replace, path: /metadata/labels/sentinel-sidecar, value: enabled}
