{{- if .Values.configure.enabled }}
{{- $this := list . "configure" }}
apiVersion: v1
kind: Secret
metadata: {{- include "toolplane.metadata" $this | nindent 2 }}
data:
  toolplane.yaml: {{ include "toolplane.config" . | b64enc | quote }}
---
apiVersion: batch/v1
kind: Job
metadata:
  {{- include "toolplane.metadata" $this | nindent 2 }}
  annotations:
    helm.sh/hook: post-install,post-upgrade,post-rollback
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
spec: {{- include "toolplane.applyJob" (list . (list "--if-changed")) | nindent 2 }}
{{- with .Values.configure.schedule }}
---
apiVersion: batch/v1
kind: CronJob
metadata: {{- include "toolplane.metadata" (list $ "reconcile") | nindent 2 }}
spec:
  schedule: {{ quote . }}
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      # A job that cannot start would otherwise hold up all later ones.
      activeDeadlineSeconds: 900
      {{- include "toolplane.applyJob" (list $ list) | nindent 6 }}
{{- end }}
{{- end }}
