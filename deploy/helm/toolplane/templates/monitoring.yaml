{{- if .Values.serviceMonitor.enabled }}
{{- $this := list . "metrics" }}
---
apiVersion: v1
kind: Service
metadata: {{- include "toolplane.metadata" $this | nindent 2 }}
spec:
  clusterIP: None
  # A service that is not ready has the metrics that say why.
  publishNotReadyAddresses: true
  selector:
    {{- include "toolplane.selector" (list . "") | nindent 4 }}
    toolplane/role: service
  ports: [{ name: http, port: 8080, targetPort: http }]
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  {{- include "toolplane.metadata" $this | nindent 2 }}
    {{- with .Values.serviceMonitor.labels }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
spec:
  jobLabel: app.kubernetes.io/name
  selector:
    matchLabels: {{- include "toolplane.selector" $this | nindent 6 }}
  endpoints:
    - port: http
      interval: {{ .Values.serviceMonitor.interval }}
{{- end }}
{{- if .Values.alerts.enabled }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  {{- include "toolplane.metadata" (list . "alerts") | nindent 2 }}
    {{- with .Values.alerts.labels }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
spec: {{- .Files.Get "files/alerts.yml" | required "files/alerts.yml is missing." | nindent 2 }}
{{- end }}
{{- if .Values.dashboards.enabled }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "toolplane.metadata" (list . "dashboards") | nindent 2 }}
    {{- with .Values.dashboards.labels }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
data:
  {{- range $path, $_ := .Files.Glob "files/dashboards/*.json" }}
  toolplane-{{ base $path }}: {{ $.Files.Get $path | toJson }}
  {{- end }}
{{- end }}
