"""Prints deploy/kubernetes/dashboard/configmap.yaml: python -m grafana.configmap"""

import json

from grafana.dashboard import dashboard

_HEAD = """\
# Written by `make exports`. Grafana's sidecar loads each ConfigMap that has this label.
apiVersion: v1
kind: ConfigMap
metadata:
  name: sentinel-dashboard
  labels:
    app.kubernetes.io/name: sentinel
    grafana_dashboard: "1"
data:
  sentinel.json: |
"""


def render() -> str:
    # Compact, since `kubectl apply` keeps a copy in an annotation, which may hold 256 KiB.
    return f"{_HEAD}    {json.dumps(dashboard(), separators=(',', ':'))}\n"


if __name__ == "__main__":
    print(render(), end="")
