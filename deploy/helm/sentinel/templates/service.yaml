apiVersion: v1
kind: Service
metadata:
  name: {{ .Release.Name | quote }}
  labels: {{- include "sentinel.labels" . | nindent 4 }}
spec:
  selector: {{- include "sentinel.labels" . | nindent 4 }}
  ports:
    - {name: http, port: 8080, targetPort: 8080}
