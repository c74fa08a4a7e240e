# These are never applied. They only make the Role's names follow a namePrefix, as the fleet's name does.
apiVersion: v1
kind: ConfigMap
metadata: {name: sentinel-baseline, annotations: {config.kubernetes.io/local-config: "true"}}
---
apiVersion: coordination.k8s.io/v1
kind: Lease
metadata: {name: sentinel-recorder, annotations: {config.kubernetes.io/local-config: "true"}}
---
apiVersion: coordination.k8s.io/v1
kind: Lease
metadata: {name: sentinel-serving, annotations: {config.kubernetes.io/local-config: "true"}}
---
apiVersion: coordination.k8s.io/v1
kind: Lease
metadata: {name: sentinel-ejected-1, annotations: {config.kubernetes.io/local-config: "true"}}
---
apiVersion: coordination.k8s.io/v1
kind: Lease
metadata: {name: sentinel-ejected-2, annotations: {config.kubernetes.io/local-config: "true"}}
---
apiVersion: coordination.k8s.io/v1
kind: Lease
metadata: {name: sentinel-ejected-3, annotations: {config.kubernetes.io/local-config: "true"}}
---
apiVersion: coordination.k8s.io/v1
kind: Lease
metadata: {name: sentinel-ejected-4, annotations: {config.kubernetes.io/local-config: "true"}}
