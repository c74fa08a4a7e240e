# Written by `make exports` from rules/notification.tmpl.
apiVersion: 1
templates:
  - orgId: 1
    name: sentinel
    template: |
      {{/* Sentinel's notifications as plain text, for Alertmanager and Grafana alike. */}}

      {{ define "sentinel.title" -}}
      [{{ .Status | toUpper }}] {{ .CommonLabels.alertname }}
      {{- with .CommonLabels.model }}{{ if ne . "unknown" }}: {{ . }}{{ end }}{{ end }}
      {{- with .CommonLabels.job }} in {{ . }}{{ end }}
      {{- with .CommonLabels.revision }}, revision {{ . }}{{ end }}
      {{- end }}

      {{ define "sentinel.text" -}}
      {{ with .Alerts.Firing -}}
      {{ template "sentinel.summaries" . -}}
      {{ with (index . 0).Annotations -}}
      {{ .description }}
      {{ with .command }}Ask a failing question again: {{ . }}
      {{ end }}{{ with .accept }}If the change is meant, accept it: {{ . }}
      {{ end }}{{ with .evidence_url }}Evidence: {{ . }}
      {{ end }}{{ with .history_url }}History: {{ . }}
      {{ end }}{{ with .runbook_url }}Runbook: {{ . }}
      {{ end }}{{ end -}}
      {{ else -}}
      {{ $first := index .Alerts 0 -}}
      Ended at {{ $first.EndsAt.UTC.Format "2006-01-02 15:04:05" }} UTC: the limit holds again, or the pods have gone. It was:
      {{ template "sentinel.summaries" .Alerts -}}
      {{ with $first.Annotations -}}
      {{ with .command }}Ask a question that failed again: {{ . }}
      Evidence: give the pod's log to sentinel explain
      {{ end }}{{ with .history_url }}History: {{ . }}
      {{ end }}{{ end -}}
      {{ end -}}
      {{ end }}

      {{ define "sentinel.summaries" -}}
      {{ range $place, $alert := . }}{{ if lt $place 5 }}{{ $alert.Annotations.summary }}
      {{ end }}{{ end -}}
      {{ if gt (len .) 5 }}These are 5 of {{ len . }}.
      {{ end -}}
      {{ end }}
