apiVersion: v1
kind: Service
metadata:
  name: vllm
spec:
  selector:
    app.kubernetes.io/name: vllm
  ports:
    # Sentinel's proxy, by number: the name of a native sidecar's port may not resolve.
    - {name: http, port: 8000, targetPort: 8080}
