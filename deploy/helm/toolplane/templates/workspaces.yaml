{{- if not .Values.workspaces.existingClaim }}
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  {{- include "toolplane.metadata" (list . "workspaces") | nindent 2 }}
  annotations:
    helm.sh/resource-policy: keep
spec:
  accessModes: [{{ .Values.workspaces.accessMode }}]
  resources: { requests: { storage: {{ quote .Values.workspaces.size }} } }
  {{- with .Values.workspaces.storageClass }}
  storageClassName: {{ quote . }}
  {{- end }}
{{- end }}
