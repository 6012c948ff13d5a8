{{/* Short enough for the longest suffix, and for the labels that Kubernetes makes of names. */}}
{{- define "toolplane.name" -}}
{{- $name := contains "toolplane" .Release.Name | ternary .Release.Name (print .Release.Name "-toolplane") -}}
{{- if or (gt (len $name) 40) (not (regexMatch "^[a-z][-a-z0-9]*$" $name)) -}}
{{- $name = printf "toolplane-%s" (sha256sum .Release.Name | trunc 10) -}}
{{- end -}}
{{- $name -}}
{{- end -}}

{{/* These three take (list $ component). */}}
{{- define "toolplane.selector" -}}
app.kubernetes.io/name: toolplane
app.kubernetes.io/instance: {{ (first .).Release.Name | quote }}
{{- with last . }}
app.kubernetes.io/component: {{ . }}
{{- end }}
{{- end -}}

{{- define "toolplane.labels" -}}
{{ include "toolplane.selector" . }}
app.kubernetes.io/managed-by: {{ (first .).Release.Service }}
{{- end -}}

{{- define "toolplane.metadata" -}}
name: {{ include "toolplane.name" (first .) }}-{{ last . }}
namespace: {{ (first .).Release.Namespace | quote }}
labels: {{- include "toolplane.labels" . | nindent 2 }}
{{- end -}}

{{- define "toolplane.secretName" -}}
{{- .Values.secrets.existingSecret | default (print (include "toolplane.name" .) "-secrets") -}}
{{- end -}}

{{/* (list $ variable key) */}}
{{- define "toolplane.secretVariable" -}}
- name: {{ index . 1 }}
  valueFrom:
    secretKeyRef: { name: {{ include "toolplane.secretName" (first .) | quote }}, key: {{ last . | quote }} }
{{- end -}}

{{- define "toolplane.gatewayAddress" -}}
{{ include "toolplane.name" . }}-tool-gateway:8080
{{- end -}}

{{/* Each service's needs, joined with its settings. */}}
{{- define "toolplane.services" -}}
{{- $all := dict -}}
{{- range $name, $needs := .Files.Get "files/services.yaml" | fromYaml -}}
{{- $settings := mergeOverwrite (deepCopy $.Values.defaults) (deepCopy (get $.Values.services $name | default dict)) -}}
{{- $isPinned := and $needs.workspaces (eq $.Values.workspaces.accessMode "ReadWriteOnce") -}}
{{- $_ := set $all $name (merge $settings (dict "needs" $needs "isPinned" $isPinned)) -}}
{{- end -}}
{{- toYaml $all -}}
{{- end -}}

{{- define "toolplane.config" -}}
{{- $trial := dict "tenants" (dict "default" (dict "agents" (dict "default" dict))) -}}
{{- .Values.config.tenants | empty | ternary (merge $trial .Values.config) .Values.config | toYaml -}}
{{- end -}}
