{{- /* The job may make a PersistentVolume, so its account and rights last only while it runs. */ -}}
{{- $namespace := include "toolplane.sandboxNamespace" . }}
{{- if and $namespace (not .Values.sandboxPods.existingClaim) }}
{{- $hook := dict "helm.sh/hook" "post-install,post-upgrade,post-rollback" "helm.sh/hook-weight" "-2" "helm.sh/hook-delete-policy" "before-hook-creation,hook-succeeded,hook-failed" }}
{{- $own := set (include "toolplane.metadata" (list . "share-volume") | fromYaml) "annotations" $hook }}
{{- $claim := include "toolplane.workspaceClaim" . }}
apiVersion: v1
kind: ServiceAccount
metadata: {{ toJson $own }}
{{- $read := dict "resources" (list "persistentvolumeclaims") "verbs" (list "get") "resourceNames" (list $claim) }}
{{- $make := dict "resources" (list "persistentvolumeclaims") "verbs" (list "create") }}
{{- $volumes := dict "resources" (list "persistentvolumes") "verbs" (list "get" "create") }}
{{- $owner := dict "resources" (list "namespaces") "verbs" (list "get") "resourceNames" (list $namespace) }}
{{- range $place, $rules := dict .Release.Namespace (list $read) $namespace (list $make) "" (list $volumes $owner) }}
{{- $kind := empty $place | ternary "ClusterRole" "Role" }}
{{- $metadata := set (omit $own "namespace") "name" (print $namespace "-share-volume") }}
{{- with $place }}{{ $_ := set $metadata "namespace" . }}{{ end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}
metadata: {{ toJson $metadata }}
rules:
  {{- range $rules }}
  - {{ set . "apiGroups" (list "") | toJson }}
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}Binding
metadata: {{ toJson $metadata }}
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: {{ $kind }}, name: {{ quote $metadata.name }} }
subjects: [{ kind: ServiceAccount, name: {{ $own.name }}, namespace: {{ quote $own.namespace }} }]
{{- end }}
---
apiVersion: batch/v1
kind: Job
metadata:
  {{- include "toolplane.metadata" (list . "share-volume") | nindent 2 }}
  annotations: {{ merge (dict "helm.sh/hook-weight" "-1" "helm.sh/hook-delete-policy" "before-hook-creation,hook-succeeded") $hook | toJson }}
spec:
  backoffLimit: 2
  template:
    metadata:
      labels: {{- include "toolplane.labels" (list . "share-volume") | nindent 8 }}
    spec:
      {{- $account := dict "serviceAccountName" $own.name "automountServiceAccountToken" true }}
      {{- merge $account (include "toolplane.taskPod" . | fromYaml) | toYaml | nindent 6 }}
      containers:
        - name: share-volume
          {{- include "toolplane.taskContainer" . | nindent 10 }}
          command: [tini, --, node, --input-type=module, --eval]
          args: [{{ .Files.Get "files/share-volume.mjs" | toJson }}]
          env:
            - { name: SOURCE_NAMESPACE, value: {{ quote .Release.Namespace }} }
            - { name: SOURCE_CLAIM, value: {{ quote $claim }} }
            - { name: SANDBOX_NAMESPACE, value: {{ quote $namespace }} }
{{- if .Values.networkPolicy.enabled }}
---
{{ include "toolplane.policyFor" (list . "share-volume") }}
  egress: {{- include "toolplane.rulesToApiServer" . | indent 4 }}
{{- end }}
{{- end }}
