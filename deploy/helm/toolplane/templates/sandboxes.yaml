{{- with $namespace := include "toolplane.sandboxNamespace" . }}
{{- $exec := get (include "toolplane.services" $ | fromYaml) "secure-cli-exec" }}
{{- $metadata := set (include "toolplane.metadata" (list $ "sandboxes") | fromYaml) "namespace" $namespace }}
{{- if $.Values.sandboxPods.createNamespace }}
apiVersion: v1
kind: Namespace
metadata:
  name: {{ quote $namespace }}
  labels:
    {{- include "toolplane.labels" (list $ "sandboxes") | nindent 4 }}
    pod-security.kubernetes.io/enforce: restricted
{{- end }}
{{- if not $exec.serviceAccountName }}
---
apiVersion: v1
kind: ServiceAccount
metadata: {{- include "toolplane.metadata" (list $ "secure-cli-exec") | nindent 2 }}
automountServiceAccountToken: false
{{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {{ toJson $metadata }}
rules:
  - { apiGroups: [""], resources: [pods], verbs: [create, get, list, patch, delete] }
  - { apiGroups: [""], resources: [pods/exec, pods/attach], verbs: [create, get] }
  - { apiGroups: [""], resources: [events], verbs: [list] }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {{ toJson $metadata }}
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: Role, name: {{ $metadata.name }} }
subjects:
  - kind: ServiceAccount
    name: {{ include "toolplane.execAccount" (list $ $exec) | quote }}
    namespace: {{ quote $.Release.Namespace }}
---
# This is the sandbox's wall, so networkPolicy.enabled does not take it away.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {{ toJson $metadata }}
spec:
  policyTypes: [Ingress, Egress]
  podSelector: {}
  egress:
    - ports: [{ port: {{ include "toolplane.gatePort" $ }} }]
      to:
        - {{ include "toolplane.namespacePeer" $.Release.Namespace }}
          {{- include "toolplane.peer" (list $ "secure-cli-exec") | nindent 10 }}
{{- end }}
