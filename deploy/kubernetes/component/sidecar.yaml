apiVersion: apps/v1
kind: Deployment
metadata:
  name: chosen-by-label
spec:
  template:
    metadata:
      labels:
        sentinel-sidecar: enabled
    spec:
      # The older spelling, which Kubernetes reads only if the workload has no serviceAccountName of its own.
      serviceAccount: sentinel
      initContainers:
        - name: sentinel
          image: sentinel-sidecar:0.1.0
          # A native sidecar: it starts before the model and stops after it.
          restartPolicy: Always
          args:
            - run
            - --config=/etc/sentinel/config.yaml
            - --listen=0.0.0.0:8080
            - --admin=0.0.0.0:9464
            - --state-dir=/var/lib/sentinel
          env:
            # A bad rules, tasks or baseline file raises an alert. It must not keep the model from starting.
            - {name: SENTINEL_FILES__ON_ERROR, value: relay}
            - {name: SENTINEL_FLEET__NAME, value: sentinel}
            # Each kind of workload labels its revisions in its own way. A label that the pod lacks is empty.
            - name: DEPLOYMENT
              valueFrom: {fieldRef: {fieldPath: "metadata.labels['pod-template-hash']"}}
            - name: ROLLOUT
              valueFrom: {fieldRef: {fieldPath: "metadata.labels['rollouts-pod-template-hash']"}}
            - name: STATEFUL_SET
              valueFrom: {fieldRef: {fieldPath: "metadata.labels['controller-revision-hash']"}}
            - name: LEADER_WORKER_SET
              valueFrom: {fieldRef: {fieldPath: "metadata.labels['leaderworkerset.sigs.k8s.io/template-revision-hash']"}}
            - {name: SENTINEL_FLEET__REVISION, value: "$(DEPLOYMENT)$(ROLLOUT)$(STATEFUL_SET)$(LEADER_WORKER_SET)"}
          ports:
            - {name: sentinel-proxy, containerPort: 8080}
            - {name: sentinel-admin, containerPort: 9464}
          # The model waits for this one. It isn't /readyz, which an ejected pod fails.
          startupProbe:
            httpGet: {path: /healthz, port: 9464}
            periodSeconds: 1
            timeoutSeconds: 5
            failureThreshold: 120
          readinessProbe:
            httpGet: {path: /readyz, port: 9464}
            timeoutSeconds: 5
          # Slow to give up, since a restart breaks every stream.
          livenessProbe:
            httpGet: {path: /healthz, port: 9464}
            timeoutSeconds: 5
            failureThreshold: 6
          lifecycle:
            preStop:
              # Stops the probes before the model goes away. Requests are still relayed.
              exec:
                command: [sentinel, drain]
          # docs/deployment.md has the measurements. No CPU limit: throttling would delay live requests.
          resources:
            requests: {cpu: 100m, memory: 256Mi}
            limits: {memory: 1Gi}
          securityContext:
            runAsNonRoot: true
            runAsUser: 65532
            runAsGroup: 65532
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
            seccompProfile: {type: RuntimeDefault}
          # Whole folders, since a subPath mount never sees an edit.
          volumeMounts:
            - {name: sentinel-files, mountPath: /etc/sentinel, readOnly: true}
            - {name: sentinel-key, mountPath: /etc/sentinel-key, readOnly: true}
            - {name: sentinel-state, mountPath: /var/lib/sentinel}
            - {name: sentinel-token, mountPath: /var/run/secrets/kubernetes.io/serviceaccount, readOnly: true}
      volumes:
        - name: sentinel-files
          configMap: {name: sentinel}
        - name: sentinel-key
          secret: {secretName: model-key, optional: true}
        # No sizeLimit: passing one would evict the model too.
        - name: sentinel-state
          emptyDir: {}
        - name: sentinel-token
          projected:
            sources:
              - serviceAccountToken: {path: token}
              - configMap:
                  name: kube-root-ca.crt
                  items: [{key: ca.crt, path: ca.crt}]
              - downwardAPI:
                  items: [{path: namespace, fieldRef: {fieldPath: metadata.namespace}}]
