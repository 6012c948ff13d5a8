{{/* (list $ name service) */}}
{{- define "toolplane.ownEnv" -}}
{{- $root := first . -}}
{{- $name := index . 1 -}}
{{- $needs := (last .).needs -}}
- { name: TOOLPLANE_DRAIN_MS, value: {{ mul $root.Values.drainSeconds 1000 | quote }} }
{{ include "toolplane.natsEnv" (list $root $name) }}
{{- if $needs.database }}
{{ include "toolplane.databaseEnv" $root }}
{{- end }}
{{- with $needs.keys }}
{{ include "toolplane.secretVariable" (list $root (print "TOOLPLANE_" (snakecase . | upper)) .) }}
{{- end }}
{{- if eq $name "tool-gateway" }}
# Requests keep coming until every proxy has heard that the pod is going.
- { name: TOOLPLANE_DRAIN_DELAY_MS, value: "5000" }
{{- else if eq $name "secure-cli-exec" }}
- { name: TOOLPLANE_SECRET_PATHS, value: /run/toolplane }
{{- end }}
{{- with $root.Values.telemetry.endpoint }}
- { name: OTEL_EXPORTER_OTLP_ENDPOINT, value: {{ quote . }} }
- { name: POD_NAME, valueFrom: { fieldRef: { fieldPath: metadata.name } } }
- name: OTEL_RESOURCE_ATTRIBUTES
  value: service.instance.id=$(POD_NAME),k8s.pod.name=$(POD_NAME),k8s.namespace.name={{ $root.Release.Namespace }}
{{- end }}
{{- end -}}

{{/* The operator's variables replace the chart's, since a name may stand only once in a pod. */}}
{{- define "toolplane.serviceEnv" -}}
{{- $given := (last .).env -}}
{{- $all := list -}}
{{- range include "toolplane.ownEnv" . | fromYamlArray -}}
{{- if not (hasKey $given .name) -}}
{{- $all = append $all . -}}
{{- end -}}
{{- end -}}
{{- range $name, $value := $given -}}
{{- if kindIs "map" $value -}}
{{- $all = append $all (merge (dict "name" $name) $value) -}}
{{- else -}}
{{- $all = append $all (dict "name" $name "value" (kindIs "string" $value | ternary $value (toJson $value))) -}}
{{- end -}}
{{- end -}}
{{- toYaml $all -}}
{{- end -}}
