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
spec:
  backoffLimit: 2
  template:
    metadata:
      labels: {{- include "toolplane.labels" $this | nindent 8 }}
    spec:
      {{- include "toolplane.taskPod" . | nindent 6 }}
      initContainers: {{- include "toolplane.awaitGateway" . | nindent 8 }}
      containers:
        - name: configure
          {{- include "toolplane.taskContainer" . | nindent 10 }}
          command: [tini, --, sh, -c]
          args:
            - |
              set -f; IFS="$IFS,"; set -- $TOOLPLANE_MASTER_KEYS
              TOOLPLANE_KEY=$1 exec toolplane apply --if-changed --file /etc/toolplane/toolplane.yaml {{- if .Values.configure.prune }} --prune{{ end }}
          env:
            - { name: TOOLPLANE_URL, value: "http://{{ include "toolplane.gatewayAddress" . }}" }
            {{- include "toolplane.secretVariable" (list . "TOOLPLANE_MASTER_KEYS" "master-keys") | nindent 12 }}
          {{- with .Values.configure.existingSecret }}
          envFrom: [{ secretRef: { name: {{ quote . }} } }]
          {{- end }}
          volumeMounts: [{ name: config, mountPath: /etc/toolplane, readOnly: true }]
      volumes:
        - { name: config, secret: { secretName: {{ include "toolplane.name" . }}-configure } }
{{- end }}
