{{- define "toolplane.tenants" -}}
{{- $config := include "toolplane.config" . | fromYaml -}}
{{- concat (keys $config.tenants) .Values.nats.moreTenants | uniq | sortAlpha | toJson -}}
{{- end -}}

{{/* The logins of the bundled server. */}}
{{- define "toolplane.natsUsers" -}}
{{- $users := .Files.Get "files/services.yaml" | fromYaml | keys | sortAlpha -}}
{{- range include "toolplane.tenants" . | fromJsonArray -}}
{{- $users = append $users (print "tenant-" .) -}}
{{- end -}}
{{- toJson $users -}}
{{- end -}}

{{- define "toolplane.natsVariable" -}}
NATS_PASSWORD_{{ replace "-" "_" . }}
{{- end -}}

{{- define "toolplane.subjects" -}}
{ allow: [
  {{- toJson . | trimAll "[]" | replace "\\u003e" ">" | replace "," ", " | wrap 88 | nindent 2 }}
] }
{{- end -}}

{{/* (list service rights), with the rights of files/nats-permissions.yaml. */}}
{{- define "toolplane.natsService" -}}
{{- $service := first . -}}
{{- $rights := last . -}}
{{- $publish := list -}}
{{- range $rights.requests -}}
{{- $publish = append $publish (print "toolplane.internal.v1." .) -}}
{{- end -}}
{{- range $rights.writes -}}
{{- $stream := print "TOOLPLANE_" (upper .) -}}
{{- $publish = concat $publish (list (print "toolplane.events.*." . ".*") (print "$JS.API.STREAM.INFO." $stream) (print "$JS.API.STREAM.CREATE." $stream) (print "$JS.API.STREAM.PURGE." $stream)) -}}
{{- end -}}
{{- range $rights.reads -}}
{{- $stream := print "TOOLPLANE_" (upper .) -}}
{{- $publish = concat $publish (list (print "$JS.API.CONSUMER.CREATE." $stream ".>") (print "$JS.API.CONSUMER.MSG.NEXT." $stream ".*") (print "$JS.ACK." $stream ".>")) -}}
{{- end -}}
{{- $subscribe := list -}}
{{- range append $rights.answers (print "diagnosis.examine." $service) -}}
{{- $subscribe = append $subscribe (print "toolplane.internal.v1." .) -}}
{{- end -}}
{{- $own := list (print "_INBOX." $service ".>") "$SRV.*" (print "$SRV.*." $service) (print "$SRV.*." $service ".*") -}}
{ user: {{ quote $service }}, password: ${{ include "toolplane.natsVariable" $service }}, permissions: {
  publish: {{ include "toolplane.subjects" (concat $publish ($rights.publish | default list)) | indent 2 | trim }},
  subscribe: {{ include "toolplane.subjects" (concat $subscribe $own ($rights.subscribe | default list)) | indent 2 | trim }},
  allow_responses: { max: 1, expires: "5m" }
} },
{{- end -}}

{{/* Five minutes is longer than any wait. Without it, NATS forgets a reply's way across accounts. */}}
{{- define "toolplane.natsAccounts" -}}
{{- $tenants := include "toolplane.tenants" . | fromJsonArray -}}
accounts: {
  TOOLPLANE: {
    jetstream: enabled,
    users: [
      {{- range $service, $rights := .Files.Get "files/nats-permissions.yaml" | fromYaml }}
      {{- include "toolplane.natsService" (list $service $rights) | nindent 6 }}
      {{- end }}
    ],
    exports: [
      { service: "toolplane.v1.>", response_threshold: "5m", accounts: [
        {{- range $tenants }}
        "TOOLPLANE_TENANT_{{ . }}",
        {{- end }}
      ] },
      {{- range $tenants }}
      { stream: "toolplane.events.{{ . }}.>", accounts: ["TOOLPLANE_TENANT_{{ . }}"] },
      {{- end }}
    ],
    imports: [
      {{- range $tenants }}
      { service: { account: "TOOLPLANE_TENANT_{{ . }}", subject: "toolplane.hooks.{{ . }}.>" } },
      {{- end }}
    ]
  },
  {{- range $tenants }}
  TOOLPLANE_TENANT_{{ . }}: {
    users: [
      { user: "tenant-{{ . }}", password: ${{ include "toolplane.natsVariable" (print "tenant-" .) }}, permissions: {
        publish: { allow: ["toolplane.v1.>"] },
        subscribe: { allow: ["_INBOX.>", "toolplane.events.{{ . }}.>", "toolplane.hooks.{{ . }}.>"] },
        allow_responses: { max: 1, expires: "5m" }
      } }
    ],
    exports: [
      { service: "toolplane.hooks.{{ . }}.>", response_threshold: "5m", accounts: ["TOOLPLANE"] }
    ],
    imports: [
      { service: { account: "TOOLPLANE", subject: "toolplane.v1.>" } },
      { stream: { account: "TOOLPLANE", subject: "toolplane.events.{{ . }}.>" } }
    ]
  },
  {{- end }}
}
{{- end -}}
