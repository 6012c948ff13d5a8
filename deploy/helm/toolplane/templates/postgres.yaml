{{- if not .Values.postgres.host }}
{{- $this := list . "postgres" }}
{{- $name := print (include "toolplane.name" .) "-postgres" }}
apiVersion: v1
kind: ConfigMap
metadata: {{- include "toolplane.metadata" $this | nindent 2 }}
data:
  toolplane.sh: {{ .Files.Get "files/postgres-init.sh" | toJson }}
---
apiVersion: v1
kind: Service
metadata: {{- include "toolplane.metadata" $this | nindent 2 }}
spec:
  selector: {{- include "toolplane.selector" $this | nindent 4 }}
  ports: [{ name: postgres, port: 5432 }]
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
    spec:
      {{- /* 999 is the image's own user. */}}
      {{- include "toolplane.restrictedPod" (dict "runAsUser" 999 "runAsGroup" 999 "fsGroup" 999) | nindent 6 }}
      {{- include "toolplane.placement" (list . (pick .Values.defaults "nodeSelector" "tolerations")) | indent 6 }}
      containers:
        - name: postgres
          image: {{ quote .Values.postgres.bundled.image }}
          {{- include "toolplane.restrictedContainer" . | nindent 10 }}
          args: [postgres, -c, max_connections=400]
          ports: [{ name: postgres, containerPort: 5432 }]
          resources: {{ toJson .Values.postgres.bundled.resources }}
          env:
            # Postgres must own its folder, and the volume's root is root's.
            - { name: PGDATA, value: /var/lib/postgresql/data/toolplane }
            {{- include "toolplane.secretVariable" (list . "POSTGRES_PASSWORD" "postgres-superuser-password") | nindent 12 }}
            {{- include "toolplane.secretVariable" (list . "TOOLPLANE_PASSWORD" "postgres-password") | nindent 12 }}
          readinessProbe:
            # Over TCP, which stays closed until the first start has finished.
            exec: { command: [pg_isready, --host=127.0.0.1, --username=toolplane] }
            periodSeconds: 5
            timeoutSeconds: 4
          volumeMounts:
            - { name: init, mountPath: /docker-entrypoint-initdb.d, readOnly: true }
            - { name: data, mountPath: /var/lib/postgresql/data }
            - { name: socket, mountPath: /var/run/postgresql }
            - { name: shm, mountPath: /dev/shm }
            - { name: tmp, mountPath: /tmp }
      volumes:
        - { name: init, configMap: { name: {{ $name }} } }
        - { name: socket, emptyDir: {} }
        - { name: shm, emptyDir: { medium: Memory, sizeLimit: 256Mi } }
        - { name: tmp, emptyDir: {} }
  {{- include "toolplane.dataClaim" .Values.postgres.bundled | nindent 2 }}
{{- end }}
