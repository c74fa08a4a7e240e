apiVersion: apps/v1
kind: Deployment
metadata:
  name: vllm
  labels:
    sentinel-sidecar: enabled
spec:
  replicas: 1
  # The old pod serves until the new one is ready, so a rollout needs one spare GPU.
  strategy:
    rollingUpdate: {maxSurge: 1, maxUnavailable: 0}
  progressDeadlineSeconds: 1800
  selector:
    matchLabels:
      app.kubernetes.io/name: vllm
  template:
    metadata:
      labels:
        app.kubernetes.io/name: vllm
    spec:
      # A Service named vllm would set VLLM_PORT=tcp://..., which vLLM takes for its own setting.
      enableServiceLinks: false
      serviceAccountName: sentinel
      automountServiceAccountToken: false
      # The longest that a stream may hold up a rollout. An idle pod stops sooner.
      terminationGracePeriodSeconds: 630
      containers:
        - name: vllm
          image: vllm/vllm-openai:v0.11.0
          command: [vllm, serve]
          args:
            - Qwen/Qwen2.5-7B-Instruct
            - --port=8000
            - --max-model-len=16384
            # Without these two, vLLM refuses a request that leaves the choice of tool to the model.
            - --enable-auto-tool-choice
            # The parser must fit the model.
            - --tool-call-parser=hermes
          env:
            - name: VLLM_API_KEY
              valueFrom:
                secretKeyRef: {name: model-key, key: api-key}
            # The image has no account for this user, and its caches ask for a name and a home.
            - {name: USER, value: vllm}
            - {name: HOME, value: /home/vllm}
          ports:
            - {name: model, containerPort: 8000}
          startupProbe:
            httpGet: {path: /health, port: 8000}
            periodSeconds: 10
            failureThreshold: 120
          readinessProbe:
            httpGet: {path: /health, port: 8000}
            timeoutSeconds: 5
          livenessProbe:
            httpGet: {path: /health, port: 8000}
            timeoutSeconds: 5
            failureThreshold: 6
            # A hung model's requests never end, so its restart must not wait for them.
            terminationGracePeriodSeconds: 30
          lifecycle:
            preStop:
              # The model is stopped before the sidecar and aborts what it is running, so the wait belongs here:
              # first for the Service to drop this pod, then for the last request to end.
              exec:
                command:
                  - python3
                  - -c
                  - |
                    import time, urllib.request
                    fetch = urllib.request.build_opener(urllib.request.ProxyHandler({})).open
                    time.sleep(10)
                    while b"\nsentinel_requests_in_flight 0.0\n" not in fetch("http://127.0.0.1:9464/metrics").read():
                        time.sleep(1)
          resources:
            requests: {cpu: "2", memory: 16Gi}
            limits: {nvidia.com/gpu: 1}
          securityContext:
            runAsNonRoot: true
            runAsUser: 1000
            runAsGroup: 1000
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
            seccompProfile: {type: RuntimeDefault}
          volumeMounts:
            - {name: home, mountPath: /home/vllm}
            - {name: shared-memory, mountPath: /dev/shm}
      volumes:
        - name: home
          emptyDir: {}
        - name: shared-memory
          emptyDir: {medium: Memory, sizeLimit: 2Gi}
