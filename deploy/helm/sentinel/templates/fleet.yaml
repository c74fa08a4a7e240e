{{- if .Values.fleet.enabled }}
{{- $name := include "sentinel.fleet" . }}
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ .Release.Name | quote }}
  labels: {{- include "sentinel.labels" . | nindent 4 }}
automountServiceAccountToken: false
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: {{ .Release.Name | quote }}
  labels: {{- include "sentinel.labels" . | nindent 4 }}
# Sentinel makes these by server-side apply, so even `create` is limited to their names.
rules:
  - apiGroups: [""]
    resources: [configmaps]
    resourceNames: ["{{ $name }}-baseline"]
    verbs: [get, list, watch, create, patch]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames:
      - "{{ $name }}-recorder"
      - "{{ $name }}-serving"
      {{- range until (dig "fleet" "max_ejected" 0 .Values.config | int) }}
      - "{{ $name }}-ejected-{{ add1 . }}"
      {{- end }}
    verbs: [get, create, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: {{ .Release.Name | quote }}
  labels: {{- include "sentinel.labels" . | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: {{ .Release.Name | quote }}}
subjects:
  - {kind: ServiceAccount, name: {{ .Release.Name | quote }}}
{{- end }}
