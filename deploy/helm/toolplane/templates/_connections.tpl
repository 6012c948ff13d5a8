{{/* (list $ service), with no service for the database's owner. */}}
{{- define "toolplane.databaseEnv" -}}
{{- $root := first . -}}
{{- $own := $root.Values.postgres -}}
{{- $suffix := and $own.serviceRoles (last .) | empty | ternary "" (print "_" (last .) | replace "-" "_") -}}
{{- $url := printf "postgres://toolplane%s@%s-postgres:5432/toolplane" $suffix (include "toolplane.name" $root) -}}
{{- if $own.host -}}
  {{- $url = printf "postgres://%s%s@%s:%d/%s" (urlquery $own.user) $suffix $own.host (int $own.port) $own.database -}}
  {{- if $own.tls.enabled -}}
    {{- $url = print $url "?sslmode=verify-full" -}}
    {{- if $own.tls.existingSecret -}}
      {{- $url = print $url "&sslrootcert=/run/toolplane/postgres/ca.crt" -}}
    {{- end -}}
    {{- if $own.tls.clientCertificate -}}
      {{- $url = print $url "&sslcert=/run/toolplane/postgres/tls.crt&sslkey=/run/toolplane/postgres/tls.key" -}}
    {{- end -}}
  {{- end -}}
{{- end -}}
- { name: TOOLPLANE_DATABASE_URL, value: {{ quote $url }} }
- { name: TOOLPLANE_DATABASE_POOL_SIZE, value: {{ quote $own.poolSize }} }
- { name: TOOLPLANE_DATABASE_PREPARED_STATEMENTS, value: {{ quote $own.preparedStatements }} }
{{- if $suffix }}
- { name: TOOLPLANE_DATABASE_PASSWORD_FILE, value: /run/toolplane/role/password }
{{- else if $own.passwordSecret.name }}
- { name: PGPASSWORD, valueFrom: { secretKeyRef: {{ toJson $own.passwordSecret }} } }
{{- else }}
{{ include "toolplane.secretVariable" (list $root "PGPASSWORD" "postgres-password") }}
{{- end }}
{{- end -}}

{{/* Only this container has the owner's password. It leaves the service its own. (list $ service) */}}
{{- define "toolplane.roleContainer" -}}
{{- $root := first . -}}
- name: database-role
  {{- include "toolplane.taskContainer" $root | nindent 2 }}
  args: [migrate, --roles, --service={{ last . }}, --password-file=/run/toolplane/role/password]
  env: {{- include "toolplane.databaseEnv" (list $root "") | nindent 4 }}
  volumeMounts:
    - { name: role, mountPath: /run/toolplane/role }
    {{- include "toolplane.secretMounts" (list $root "" true) | indent 4 }}
{{- end -}}

{{/* (list $ service) */}}
{{- define "toolplane.natsEnv" -}}
{{- $nats := (first .).Values.nats -}}
{{- $bundled := printf "nats://%s-nats:4222" (include "toolplane.name" (first .)) -}}
- { name: TOOLPLANE_NATS_URL, value: {{ $nats.url | default $bundled | quote }} }
- { name: TOOLPLANE_NATS_REPLICAS, value: {{ quote $nats.replicas }} }
{{- if $nats.credentialsSecret }}
- { name: TOOLPLANE_NATS_CREDS_FILE, value: /run/toolplane/nats-login/{{ last . }}.creds }
{{- else }}
- { name: TOOLPLANE_NATS_USER, value: {{ last . }} }
{{ include "toolplane.secretVariable" (list (first .) "TOOLPLANE_NATS_PASSWORD" (print "nats-" (last .))) }}
{{- end }}
{{- if $nats.tls.existingSecret }}
- { name: TOOLPLANE_NATS_CA_FILE, value: /run/toolplane/nats/ca.crt }
{{- end }}
{{- if $nats.tls.clientCertificate }}
- { name: TOOLPLANE_NATS_CERT_FILE, value: /run/toolplane/nats/tls.crt }
- { name: TOOLPLANE_NATS_KEY_FILE, value: /run/toolplane/nats/tls.key }
{{- end }}
{{- end -}}

{{/*
The files of a pod's connections: a folder under /run/toolplane, and the keys of a Secret to put there.
Takes (list $ service hasDatabase), with no service for a pod that does not use NATS.
*/}}
{{- define "toolplane.secretFiles" -}}
{{- $values := (first .).Values -}}
{{- $service := index . 1 -}}
{{- range $server, $isUsed := dict "nats" $service "postgres" (last .) }}
{{- $tls := (get $values $server).tls }}
{{- if and $isUsed $tls.existingSecret }}
{{ $server }}:
  secret: {{ quote $tls.existingSecret }}
  keys: [ca.crt{{ if $tls.clientCertificate }}, tls.crt, tls.key{{ end }}]
{{- end }}
{{- end }}
{{- if and $service $values.nats.credentialsSecret }}
nats-login:
  secret: {{ quote $values.nats.credentialsSecret }}
  keys: [{{ $service }}.creds]
{{- end }}
{{- end -}}

{{- define "toolplane.secretVolumes" -}}
{{- range $name, $files := include "toolplane.secretFiles" . | fromYaml }}
- name: {{ $name }}
  secret:
    secretName: {{ quote $files.secret }}
    items:
      {{- range $files.keys }}
      - { key: {{ . }}, path: {{ . }} }
      {{- end }}
{{- end }}
{{- end -}}

{{- define "toolplane.secretMounts" -}}
{{- range $name, $_ := include "toolplane.secretFiles" . | fromYaml }}
- { name: {{ $name }}, mountPath: /run/toolplane/{{ $name }}, readOnly: true }
{{- end }}
{{- end -}}
