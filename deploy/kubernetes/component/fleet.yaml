# What the pods need to share a baseline: see docs/fleet.md.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: sentinel
# Only the sidecar's container gets a token, from a volume of its own.
automountServiceAccountToken: false
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: sentinel
# Sentinel makes these by server-side apply, so even `create` is limited to their names.
rules:
  - apiGroups: [""]
    resources: [configmaps]
    resourceNames: [sentinel-baseline]
    verbs: [get, list, watch, create, patch]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    # One `ejected` for each of fleet.max_ejected. Add any more to names.yaml too.
    resourceNames:
      - sentinel-recorder
      - sentinel-serving
      - sentinel-ejected-1
      - sentinel-ejected-2
      - sentinel-ejected-3
      - sentinel-ejected-4
    verbs: [get, create, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: sentinel
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: sentinel}
subjects:
  # If your pods name a service account of their own, add it here.
  - {kind: ServiceAccount, name: sentinel}
