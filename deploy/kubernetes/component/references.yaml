# Where the custom kinds name the sidecar's volumes, so that these follow a namePrefix or a generator's hash.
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
