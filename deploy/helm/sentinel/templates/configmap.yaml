{{- $_ := required "set config.upstream.url to the API's address" .Values.config.upstream.url }}
{{- if .Values.config.upstream.api_key }}
{{- fail "config.upstream.api_key would be stored in a ConfigMap; put it in a Secret and set apiKey.secretName" }}
{{- end }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name | quote }}
  labels: {{- include "sentinel.labels" . | nindent 4 }}
data:
  config.yaml: {{ toYaml .Values.config | quote }}
  {{- range $file, $text := dict "rules.yaml" .Values.rules "baseline.json" .Values.baseline "tasks.yaml" .Values.tasks }}
  {{- if $text }}
  {{ $file }}: {{ quote $text }}
  {{- end }}
  {{- end }}
