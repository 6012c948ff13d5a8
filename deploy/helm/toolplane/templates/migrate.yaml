{{- $this := list . "migrate" }}
{{- $connections := list . "" true }}
apiVersion: batch/v1
kind: Job
metadata:
  {{- include "toolplane.metadata" $this | nindent 2 }}
  annotations:
    # The bundled server is not there before an install. Each service then makes its own tables.
    helm.sh/hook: {{ if .Values.postgres.host }}pre-install,{{ end }}pre-upgrade
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
spec:
  backoffLimit: 3
  template:
    metadata:
      labels: {{- include "toolplane.labels" $this | nindent 8 }}
    spec:
      {{- include "toolplane.taskPod" . | nindent 6 }}
      containers:
        - name: migrate
          {{- include "toolplane.taskContainer" . | nindent 10 }}
          args: [migrate{{ if .Values.postgres.serviceRoles }}, --roles{{ end }}]
          env:
            {{- include "toolplane.databaseEnv" (list . "") | nindent 12 }}
            {{- if and .Values.postgres.serviceRoles (not .Values.postgres.host) }}
            # For a database whose owner cannot create roles yet.
            {{- include "toolplane.secretVariable" (list . "TOOLPLANE_DATABASE_SUPERUSER_PASSWORD" "postgres-superuser-password") | nindent 12 }}
            {{- end }}
          volumeMounts:
            - { name: tmp, mountPath: /tmp }
            {{- include "toolplane.secretMounts" $connections | indent 12 }}
      volumes:
        - { name: tmp, emptyDir: {} }
        {{- include "toolplane.secretVolumes" $connections | indent 8 }}
