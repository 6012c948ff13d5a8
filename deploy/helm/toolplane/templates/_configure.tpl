{{/* (list $ flags). The spec of a job that applies `config`. */}}
{{- define "toolplane.applyJob" -}}
{{- $flags := last . -}}
{{- with first . -}}
backoffLimit: 2
template:
  metadata:
    labels: {{- include "toolplane.labels" (list . "configure") | nindent 6 }}
  spec:
    {{- include "toolplane.taskPod" . | nindent 4 }}
    initContainers: {{- include "toolplane.awaitGateway" . | nindent 6 }}
    containers:
      - name: configure
        {{- include "toolplane.taskContainer" . | nindent 8 }}
        command: [tini, --, sh, -c]
        args:
          - |
            set -f; IFS="$IFS,"; set -- $TOOLPLANE_MASTER_KEYS
            TOOLPLANE_KEY=$1 exec toolplane apply --file /etc/toolplane/toolplane.yaml {{- range $flags }} {{ . }}{{ end }} {{- if .Values.configure.prune }} --prune{{ end }}
        env:
          - { name: TOOLPLANE_URL, value: "http://{{ include "toolplane.gatewayAddress" . }}" }
          {{- include "toolplane.secretVariable" (list . "TOOLPLANE_MASTER_KEYS" "master-keys") | nindent 10 }}
        {{- with .Values.configure.existingSecret }}
        envFrom: [{ secretRef: { name: {{ quote . }} } }]
        {{- end }}
        volumeMounts: [{ name: config, mountPath: /etc/toolplane, readOnly: true }]
    volumes:
      - { name: config, secret: { secretName: {{ include "toolplane.name" . }}-configure } }
{{- end -}}
{{- end -}}
