{{/* A quantity of bytes, in whole MiB. */}}
{{- define "toolplane.mebibytes" -}}
{{- $text := kindIs "string" . | ternary . (toJson .) -}}
{{- $units := dict "" 1 "m" 0.001 "k" 1e3 "M" 1e6 "G" 1e9 "T" 1e12 "P" 1e15 "Ki" 1024 "Mi" 1048576 "Gi" 1073741824 "Ti" 1099511627776 "Pi" 1125899906842624 -}}
{{- divf (mulf (regexFind "^[0-9.]+" $text) (get $units (regexFind "[a-zA-Z]*$" $text))) 1048576 | int64 -}}
{{- end -}}

{{/* (list $ name service) */}}
{{- define "toolplane.ownEnv" -}}
{{- $root := first . -}}
{{- $name := index . 1 -}}
{{- $needs := (last .).needs -}}
- { name: TOOLPLANE_DRAIN_MS, value: {{ mul $root.Values.drainSeconds 1000 | quote }} }
{{ include "toolplane.natsEnv" (list $root $name) }}
{{- if $needs.database }}
{{ include "toolplane.databaseEnv" (list $root $name) }}
{{- end }}
{{- with $needs.keys }}
{{ include "toolplane.secretVariable" (list $root (print "TOOLPLANE_" (snakecase . | upper)) .) }}
{{- end }}
{{- if eq $name "tool-gateway" }}
# Requests keep coming until every proxy has heard that the pod is going.
- { name: TOOLPLANE_DRAIN_DELAY_MS, value: "5000" }
- { name: TOOLPLANE_NATS_SPARE_ACCOUNTS, value: {{ include "toolplane.spareAccounts" $root | quote }} }
{{- if and $root.Values.ingress.enabled $root.Values.ingress.tlsSecret }}
- { name: TOOLPLANE_PUBLIC_URL, value: {{ print "https://" $root.Values.ingress.host | quote }} }
{{- end }}
{{- if not $root.Values.postgres.host }}
- { name: TOOLPLANE_DATABASE_DISK_MB, value: {{ include "toolplane.mebibytes" $root.Values.postgres.bundled.size | quote }} }
{{- end }}
{{- else if eq $name "mcp-manager" }}
- { name: TOOLPLANE_SECRET_PATHS, value: /run/toolplane }
{{- else if eq $name "secure-cli-exec" }}
- { name: TOOLPLANE_SECRET_PATHS, value: "/run/toolplane:/run/secrets" }
{{- if include "toolplane.sandboxNamespace" $root }}
{{ include "toolplane.sandboxEnv" $root }}
{{- end }}
# The pod is evicted past this size, which its file system does not show.
- { name: TOOLPLANE_COMMANDS_TMP_MB, value: {{ include "toolplane.mebibytes" (last .).tmpSize | quote }} }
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
