{{- if not .Values.nats.url }}
{{- $this := list . "nats" }}
{{- $name := print (include "toolplane.name" .) "-nats" }}
{{- $accounts := include "toolplane.natsAccounts" . }}
{{- $hasCallout := include "toolplane.spareAccounts" . | int }}
apiVersion: v1
kind: ConfigMap
metadata: {{- include "toolplane.metadata" $this | nindent 2 }}
data:
  accounts.conf: |
    {{- if $hasCallout }}
    include ../../run/toolplane/callout/issuer.conf
    {{- end }}
    {{- $accounts | nindent 4 }}
---
apiVersion: v1
kind: Service
metadata: {{- include "toolplane.metadata" $this | nindent 2 }}
spec:
  selector: {{- include "toolplane.selector" $this | nindent 4 }}
  ports: [{ name: nats, port: 4222 }]
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {{- include "toolplane.metadata" $this | nindent 2 }}
spec:
  serviceName: {{ $name }}
  selector:
    matchLabels: {{- include "toolplane.selector" $this | nindent 6 }}
  template:
    metadata:
      labels: {{- include "toolplane.labels" $this | nindent 8 }}
      annotations:
        checksum/accounts: {{ sha256sum $accounts | quote }}
    spec:
      {{- include "toolplane.restrictedPod" .Values.user | nindent 6 }}
      {{- include "toolplane.placement" (list . (pick .Values.defaults "nodeSelector" "tolerations")) | indent 6 }}
      {{- if $hasCallout }}
      # The callout's key follows from a password, which a rendering may not be able to see.
      initContainers:
        - name: callout-issuer
          {{- include "toolplane.taskContainer" . | nindent 10 }}
          args: [nats-issuer, --output=/run/toolplane/callout/issuer.conf]
          env:
            {{- include "toolplane.secretVariable" (list . "TOOLPLANE_NATS_PASSWORD" "nats-tool-gateway") | nindent 12 }}
          volumeMounts:
            - { name: callout, mountPath: /run/toolplane/callout }
      {{- end }}
      containers:
        - name: nats
          image: {{ quote .Values.nats.bundled.image }}
          {{- include "toolplane.restrictedContainer" . | nindent 10 }}
          command: [nats-server]
          args: [--config=/etc/nats/accounts.conf, --jetstream, --store_dir=/data, --http_port=8222]
          ports: [{ name: nats, containerPort: 4222 }, { name: monitor, containerPort: 8222 }]
          resources: {{ toJson .Values.nats.bundled.resources }}
          env:
            {{- range include "toolplane.natsUsers" . | fromJsonArray }}
            {{- include "toolplane.secretVariable" (list $ (include "toolplane.natsVariable" .) (print "nats-" .)) | nindent 12 }}
            {{- end }}
          readinessProbe:
            httpGet: { path: /healthz, port: monitor }
            periodSeconds: 2
            timeoutSeconds: 4
          volumeMounts:
            - { name: config, mountPath: /etc/nats, readOnly: true }
            - { name: callout, mountPath: /run/toolplane/callout, readOnly: true }
            - { name: data, mountPath: /data }
      volumes:
        - { name: config, configMap: { name: {{ $name }} } }
        - { name: callout, emptyDir: { sizeLimit: 1Mi } }
  {{- include "toolplane.dataClaim" .Values.nats.bundled | nindent 2 }}
{{- end }}
