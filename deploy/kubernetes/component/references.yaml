# Where the custom kinds name the sidecar's volumes, and where the fleet is named, so that these follow
# a namePrefix or a generator's hash.
nameReference:
  - kind: ConfigMap
    version: v1
    fieldSpecs:
      - {kind: Rollout, path: spec/template/spec/volumes/configMap/name}
      - {kind: LeaderWorkerSet, path: spec/leaderWorkerTemplate/leaderTemplate/spec/volumes/configMap/name}
  - kind: Secret
    version: v1
    fieldSpecs:
      - {kind: Rollout, path: spec/template/spec/volumes/secret/secretName}
      - {kind: LeaderWorkerSet, path: spec/leaderWorkerTemplate/leaderTemplate/spec/volumes/secret/secretName}
  - kind: ServiceAccount
    version: v1
    fieldSpecs:
      - {path: spec/template/spec/serviceAccount}
      - {path: spec/template/spec/initContainers/env/value}
      - {path: spec/leaderWorkerTemplate/leaderTemplate/spec/serviceAccount}
      - {path: spec/leaderWorkerTemplate/leaderTemplate/spec/initContainers/env/value}
  - kind: Lease
    group: coordination.k8s.io
    fieldSpecs:
      - {kind: Role, path: rules/resourceNames}
