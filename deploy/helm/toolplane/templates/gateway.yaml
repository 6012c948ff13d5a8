{{- $this := list . "tool-gateway" }}
apiVersion: v1
kind: Service
metadata:
  {{- include "toolplane.metadata" $this | nindent 2 }}
  {{- with .Values.service.annotations }}
  annotations: {{ toJson . }}
  {{- end }}
spec:
  type: {{ .Values.service.type }}
  selector: {{- include "toolplane.selector" $this | nindent 4 }}
  ports: [{ name: http, port: 8080, targetPort: http }]
{{- with .Values.ingress }}
{{- if .enabled }}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  {{- include "toolplane.metadata" $this | nindent 2 }}
  {{- with .annotations }}
  annotations: {{ toJson . }}
  {{- end }}
spec:
  {{- with .className }}
  ingressClassName: {{ quote . }}
  {{- end }}
  {{- if .tlsSecret }}
  tls: [{ hosts: [{{ quote .host }}], secretName: {{ quote .tlsSecret }} }]
  {{- end }}
  rules:
    - host: {{ quote .host }}
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service: { name: {{ include "toolplane.name" $ }}-tool-gateway, port: { name: http } }
{{- end }}
{{- end }}
