{{- $needsRestart := deepCopy .Values.config }}
{{- $_ := unset ($needsRestart.probes | default dict) "paused" }}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Release.Name | quote }}
  labels: {{- include "sentinel.labels" . | nindent 4 }}
spec:
  replicas: {{ .Values.replicas }}
  strategy:
    rollingUpdate: {maxSurge: 1, maxUnavailable: 0}
  selector:
    matchLabels: {{- include "sentinel.labels" . | nindent 6 }}
  template:
    metadata:
      labels: {{- include "sentinel.labels" . | nindent 8 }}
      annotations:
        # Settings are read at start, so a change must roll the pods. The files and probes.paused reload.
        checksum/config: {{ toJson $needsRestart | sha256sum | quote }}
    spec:
      enableServiceLinks: false
      automountServiceAccountToken: false
      {{- if .Values.fleet.enabled }}
      serviceAccountName: {{ .Release.Name | quote }}
      {{- end }}
      terminationGracePeriodSeconds: {{ add .Values.drainDelaySeconds .Values.config.server.drain_timeout 20 }}
      {{- with .Values.image.pullSecrets }}
      imagePullSecrets: {{- toYaml . | nindent 8 }}
      {{- end }}
      containers:
        - name: sentinel
          {{- $repository := required "set image.repository to where you pushed the image" .Values.image.repository }}
          image: {{ printf "%s:%s" $repository (.Values.image.tag | default .Chart.AppVersion) | quote }}
          args:
            - run
            - --config=/etc/sentinel/config.yaml
            - --listen=0.0.0.0:8080
            - --admin=0.0.0.0:9464
            - --state-dir=/var/lib/sentinel
            {{- if .Values.rules }}
            - --rules=/etc/sentinel/rules.yaml
            {{- end }}
            {{- if .Values.baseline }}
            - --baseline=/etc/sentinel/baseline.json
            {{- end }}
            {{- if .Values.tasks }}
            - --tasks=/etc/sentinel/tasks.yaml
            {{- end }}
          env:
            {{- if .Values.apiKey.secretName }}
            - {name: SENTINEL_UPSTREAM__API_KEY_FILE, value: /etc/sentinel-key/api-key}
            {{- end }}
            {{- if .Values.baseline }}
            - {name: SENTINEL_BASELINE__LEARN, value: "false"}
            {{- end }}
            {{- if .Values.fleet.enabled }}
            - {name: SENTINEL_FLEET__NAME, value: {{ include "sentinel.fleet" . | quote }}}
            {{- end }}
            {{- with .Values.env }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
          ports:
            - {name: sentinel-proxy, containerPort: 8080}
            - {name: sentinel-admin, containerPort: 9464}
          startupProbe:
            httpGet: {path: /healthz, port: 9464}
            periodSeconds: 1
            timeoutSeconds: 5
            failureThreshold: 120
          readinessProbe:
            httpGet: {path: /readyz, port: 9464}
            timeoutSeconds: 5
          livenessProbe:
            httpGet: {path: /healthz, port: 9464}
            timeoutSeconds: 5
            failureThreshold: 6
          lifecycle:
            preStop:
              # SIGTERM closes the port, so it must wait until the Service has dropped this pod.
              exec:
                command: [sleep, {{ .Values.drainDelaySeconds | quote }}]
          resources: {{- toYaml .Values.resources | nindent 12 }}
          securityContext:
            runAsNonRoot: true
            runAsUser: 65532
            runAsGroup: 65532
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
            seccompProfile: {type: RuntimeDefault}
          volumeMounts:
            - {name: files, mountPath: /etc/sentinel, readOnly: true}
            - {name: state, mountPath: /var/lib/sentinel}
            {{- if .Values.fleet.enabled }}
            - {name: token, mountPath: /var/run/secrets/kubernetes.io/serviceaccount, readOnly: true}
            {{- end }}
            {{- if .Values.apiKey.secretName }}
            - {name: key, mountPath: /etc/sentinel-key, readOnly: true}
            {{- end }}
      volumes:
        - name: files
          configMap:
            name: {{ .Release.Name | quote }}
        - name: state
          emptyDir: {}
        {{- if .Values.fleet.enabled }}
        - name: token
          projected:
            sources:
              - serviceAccountToken: {path: token}
              - configMap:
                  name: kube-root-ca.crt
                  items: [{key: ca.crt, path: ca.crt}]
              - downwardAPI:
                  items: [{path: namespace, fieldRef: {fieldPath: metadata.namespace}}]
        {{- end }}
        {{- if .Values.apiKey.secretName }}
        - name: key
          secret:
            secretName: {{ .Values.apiKey.secretName | quote }}
            items:
              - key: {{ .Values.apiKey.key | quote }}
                path: api-key
        {{- end }}
