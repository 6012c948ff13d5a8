{{- $tenants := (include "toolplane.config" . | fromYaml).tenants }}
{{- $caller := dict }}
{{- range $tenant, $config := .Values.configure.enabled | ternary $tenants dict }}
{{- range $agent, $settings := ($config | default dict).agents }}
{{- $caller = $caller | default (dict "TENANT" $tenant "AGENT" $agent) }}
{{- end }}
{{- end }}
apiVersion: v1
kind: Pod
metadata:
  {{- include "toolplane.metadata" (list . "test") | nindent 2 }}
  annotations:
    helm.sh/hook: test
spec:
  {{- include "toolplane.taskPod" . | nindent 2 }}
  initContainers: {{- include "toolplane.awaitGateway" . | nindent 4 }}
  containers:
    - name: test
      {{- include "toolplane.taskContainer" . | nindent 6 }}
      command: [tini, --, node, --input-type=module, --eval]
      args: [{{ .Files.Get "files/smoke-test.mjs" | toJson }}]
      env:
        - { name: TOOLPLANE_URL, value: "http://{{ include "toolplane.gatewayAddress" . }}" }
        {{- include "toolplane.secretVariable" (list . "TOOLPLANE_MASTER_KEYS" "master-keys") | nindent 8 }}
        {{- range $name, $value := $caller }}
        - { name: {{ $name }}, value: {{ toJson $value }} }
        {{- end }}
