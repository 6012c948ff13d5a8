{{/* (list $ component). A peer: this release's pods of that component. */}}
{{- define "toolplane.peer" -}}
podSelector:
  matchLabels: {{- include "toolplane.selector" . | nindent 4 }}
{{- end -}}

{{/* (list $ component port) */}}
{{- define "toolplane.ruleTo" -}}
- to: [{{ include "toolplane.peer" (initial .) | fromYaml | toJson }}]
  ports: [{ port: {{ last . }} }]
{{- end -}}

{{- define "toolplane.rules" -}}
{{- range . }}
- {{ toJson . }}
{{- end }}
{{- end -}}

{{- define "toolplane.ruleToPostgres" -}}
{{- if .Values.postgres.host }}
{{- include "toolplane.rules" .Values.networkPolicy.postgres }}
{{- else }}
{{ include "toolplane.ruleTo" (list . "postgres" 5432) }}
{{- end }}
{{- end -}}

{{/* Every public address. 168.63.129.16 looks like one, but is Azure's host agent. */}}
{{- define "toolplane.ruleToOutside" -}}
{{- $v4 := list "0.0.0.0/8" "10.0.0.0/8" "100.64.0.0/10" "127.0.0.0/8" "168.63.129.16/32" "169.254.0.0/16" "172.16.0.0/12" "192.0.0.0/24" "192.168.0.0/16" "198.18.0.0/15" "224.0.0.0/3" -}}
{{- $v6 := list "2002::/16" -}}
{{- range .Values.networkPolicy.closedRanges -}}
{{- if not (contains ":" .) -}}
{{- $v4 = append $v4 . -}}
{{- else if regexMatch "^[23][0-9a-fA-F]{3}:" . -}}
{{- $v6 = append $v6 . -}}
{{- end -}}
{{- end -}}
- to:
    - ipBlock: { cidr: 0.0.0.0/0, except: {{ uniq $v4 | toJson }} }
    - ipBlock: { cidr: "2000::/3", except: {{ uniq $v6 | toJson }} }
{{- end -}}

{{/* (list $ component). The head of a policy that closes both directions. */}}
{{- define "toolplane.policyFor" -}}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "toolplane.metadata" . | nindent 2 }}
  {{- if eq (last .) "migrate" }}
  annotations:
    # The job runs before the release's other policies are made or changed.
    helm.sh/hook: pre-install,pre-upgrade
    helm.sh/hook-weight: "-1"
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
  {{- end }}
spec:
  policyTypes: [Ingress, Egress]
  {{- include "toolplane.peer" . | nindent 2 }}
{{- end -}}
