{{- if not .Values.secrets.existingSecret }}
{{- $keys := list "master-keys" "encryption-keys" }}
{{- if not .Values.postgres.host }}
{{- $keys = concat $keys (list "postgres-password" "postgres-superuser-password") }}
{{- end }}
{{- if not .Values.nats.credentialsSecret }}
{{- range include "toolplane.natsUsers" . | fromJsonArray }}
{{- $keys = append $keys (print "nats-" .) }}
{{- end }}
{{- end }}
{{- $stored := (lookup "v1" "Secret" .Release.Namespace (include "toolplane.secretName" .)).data | default dict }}
apiVersion: v1
kind: Secret
metadata:
  {{- include "toolplane.metadata" (list . "secrets") | nindent 2 }}
  annotations:
    # The database outlives the release, and cannot be read without its key.
    helm.sh/resource-policy: keep
data:
  {{- /* Letters only: NATS reads a password that starts with a digit as a number. */}}
  {{- range $keys }}
  {{ . }}: {{ get $stored . | default (randAlpha 48 | b64enc) | quote }}
  {{- end }}
{{- end }}
