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

{{- define "toolplane.spareAccounts" -}}
{{- or (not .Values.nats.url) .Values.nats.keyLogins | ternary .Values.nats.spareAccounts 0 | int -}}
{{- end -}}

{{- define "toolplane.natsVariable" -}}
NATS_PASSWORD_{{ replace "-" "_" . }}
{{- end -}}

{{- define "toolplane.subjects" -}}
{ allow: [
  {{- toJson . | trimAll "[]" | replace "\\u003e" ">" | replace "," ", " | wrap 88 | nindent 2 }}
] }
{{- end -}}

{{/* Five minutes is longer than any wait. Without it, NATS forgets a reply's way across accounts. */}}
{{- define "toolplane.natsAccounts" -}}
{{- $tenants := include "toolplane.tenants" . | fromJsonArray -}}
{{- $spares := untilStep 1 (include "toolplane.spareAccounts" . | add1 | int) 1 -}}
accounts: {
  TOOLPLANE: {
    jetstream: enabled,
    users: [
      {{- range $service, $rights := .Files.Get "files/generated/nats-permissions.json" | fromJson }}
      { user: {{ quote $service }}, password: ${{ include "toolplane.natsVariable" $service }}, permissions: {
        publish: {{ include "toolplane.subjects" $rights.publish.allow | indent 8 | trim }},
        subscribe: {{ include "toolplane.subjects" $rights.subscribe.allow | indent 8 | trim }},
        allow_responses: { max: 1, expires: "5m" }
      } },
      {{- end }}
    ],
    exports: [
      { service: "toolplane.v1.>", response_threshold: "5m", accounts: [
        {{- range $tenants }}
        "TOOLPLANE_TENANT_{{ . }}",
        {{- end }}
        {{- range $spares }}
        "TOOLPLANE_SPARE_{{ . }}",
        {{- end }}
      ] },
      {{- range $tenants }}
      { stream: "toolplane.events.{{ . }}.>", accounts: ["TOOLPLANE_TENANT_{{ . }}"] },
      {{- end }}
      {{- with $spares }}
      { stream: "toolplane.events.>", accounts: [
        {{- range . }}
        "TOOLPLANE_SPARE_{{ . }}",
        {{- end }}
      ] },
      {{- end }}
    ],
    imports: [
      {{- range $tenants }}
      { service: { account: "TOOLPLANE_TENANT_{{ . }}", subject: "toolplane.hooks.{{ . }}.>" } },
      {{- end }}
      {{- range $spares }}
      { service: { account: "TOOLPLANE_SPARE_{{ . }}", subject: "toolplane.hooks.>" }, to: "toolplane.spare.{{ . }}.>" },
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
  {{- range $spares }}
  TOOLPLANE_SPARE_{{ . }}: {
    exports: [{ service: "toolplane.hooks.>", response_threshold: "5m", accounts: ["TOOLPLANE"] }],
    imports: [
      { service: { account: "TOOLPLANE", subject: "toolplane.v1.>" } },
      { stream: { account: "TOOLPLANE", subject: "toolplane.events.>" } }
    ]
  },
  {{- end }}
  {{- if $spares }}
  "$SYS": {
    users: [
      { user: "key-logins", password: ${{ include "toolplane.natsVariable" "tool-gateway" }}, permissions: {
        publish: { allow: ["$SYS.REQ.SERVER.PING.CONNZ", "$SYS.REQ.SERVER.*.KICK", "$SYS._INBOX.>"] },
        subscribe: { allow: ["$SYS.REQ.USER.AUTH", "_INBOX.key-logins.>"] }
      } }
    ]
  }
  {{- end }}
}
{{- if $spares }}
authorization: {
  timeout: 10,
  auth_callout: {
    issuer: $NATS_CALLOUT_ISSUER,
    account: "$SYS",
    auth_users: {{ include "toolplane.natsUsers" . | fromJsonArray | concat (list "key-logins") | toJson }}
  }
}
max_control_line: 20480
{{- end }}
{{- end -}}
