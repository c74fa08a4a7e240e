"""What the pods of a fleet share through Kubernetes: a ConfigMap, and Leases for recording and ejection."""
