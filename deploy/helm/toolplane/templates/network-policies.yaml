{{- if .Values.networkPolicy.enabled }}
{{- $network := .Values.networkPolicy }}
{{- $servicePeers := list }}
{{- $databasePeers := list (include "toolplane.peer" (list . "migrate") | fromYaml) }}
{{- range $name, $service := include "toolplane.services" . | fromYaml }}
{{- $peer := include "toolplane.peer" (list $ $name) | fromYaml }}
{{- $servicePeers = append $servicePeers $peer }}
{{- if $service.needs.database }}
{{- $databasePeers = append $databasePeers $peer }}
{{- end }}
{{- $sandboxes := and (eq $name "secure-cli-exec") (include "toolplane.sandboxNamespace" $) }}
{{- $servesHttp := or $network.monitoring (eq $name "tool-gateway") }}
---
{{ include "toolplane.policyFor" (list $ $name) }}
  {{- if or $servesHttp $sandboxes }}
  ingress:
  {{- end }}
  {{- with $sandboxes }}
    - ports: [{ port: {{ include "toolplane.gatePort" $ }} }]
      from: [{ {{ include "toolplane.namespacePeer" . }} }]
  {{- end }}
  {{- if $servesHttp }}
    - ports: [{ port: 8080 }]
      {{- if ne $name "tool-gateway" }}
      from: {{ toJson $network.monitoring }}
      {{- else if $network.clients }}
      from:
        {{- include "toolplane.rules" (concat $network.clients $network.monitoring) | indent 8 }}
        {{- range list "configure" "test" }}
        - {{ include "toolplane.peer" (list $ .) | fromYaml | toJson }}
        {{- end }}
      {{- end }}
  {{- end }}
  egress:
    {{- include "toolplane.rules" (concat $network.dns $network.collector $service.egress) | indent 4 }}
    {{- if $.Values.nats.url }}
    {{- include "toolplane.rules" $network.nats | indent 4 }}
    {{- else }}
    {{- include "toolplane.ruleTo" (list $ "nats" 4222) | nindent 4 }}
    {{- end }}
    {{- if $service.needs.database }}
    {{- include "toolplane.ruleToPostgres" $ | indent 4 }}
    {{- end }}
    {{- if $sandboxes }}
    {{- include "toolplane.rulesToApiServer" $ | indent 4 }}
    {{- end }}
    {{- if and $service.needs.outside $service.outside }}
    {{- include "toolplane.ruleToOutside" $ | nindent 4 }}
    {{- end }}
{{- end }}
---
{{ include "toolplane.policyFor" (list . "migrate") }}
  egress:
    {{- include "toolplane.rules" $network.dns | indent 4 }}
    {{- include "toolplane.ruleToPostgres" . | indent 4 }}
{{- range list "configure" "test" }}
---
{{ include "toolplane.policyFor" (list $ .) }}
  egress:
    {{- include "toolplane.rules" $network.dns | indent 4 }}
    {{- include "toolplane.ruleTo" (list $ "tool-gateway" 8080) | nindent 4 }}
{{- end }}
{{- if not .Values.nats.url }}
---
{{ include "toolplane.policyFor" (list . "nats") }}
  ingress:
    - ports: [{ port: 4222 }]
      {{- with $network.clients }}
      from: {{ concat . $servicePeers | toJson }}
      {{- end }}
{{- end }}
{{- if not .Values.postgres.host }}
---
{{ include "toolplane.policyFor" (list . "postgres") }}
  ingress:
    - ports: [{ port: 5432 }]
      from: {{ toJson $databasePeers }}
{{- end }}
{{- end }}
