{{- define "sentinel.labels" -}}
app.kubernetes.io/name: sentinel
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "sentinel.fleet" -}}
{{ dig "fleet" "name" .Release.Name .Values.config }}
{{- end }}
