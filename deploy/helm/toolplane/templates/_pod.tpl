{{/* What the `restricted` Pod Security profile asks of a pod. Takes the ids to run with. */}}
{{- define "toolplane.restrictedPod" -}}
automountServiceAccountToken: false
enableServiceLinks: false
securityContext:
  runAsNonRoot: true
  seccompProfile: { type: RuntimeDefault }
  fsGroupChangePolicy: OnRootMismatch
  {{- range $name, $id := . }}
  {{ $name }}: {{ int64 $id }}
  {{- end }}
{{- end -}}

{{- define "toolplane.restrictedContainer" -}}
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: { drop: [ALL] }
{{- end -}}

{{/* (list $ settings) */}}
{{- define "toolplane.placement" -}}
{{- with (first .).Values.image.pullSecrets }}
imagePullSecrets:
  {{- range . }}
  - name: {{ quote . }}
  {{- end }}
{{- end }}
{{- range $key, $value := pick (last .) "nodeSelector" "tolerations" "affinity" "priorityClassName" "runtimeClassName" "serviceAccountName" }}
{{- with $value }}
{{ $key }}: {{ toJson . }}
{{- end }}
{{- end }}
{{- end -}}

{{/* (list $ settings). The settings, with an affinity that keeps a single-node volume's pods together. */}}
{{- define "toolplane.withPinning" -}}
{{- $settings := deepCopy (last .) -}}
{{- if $settings.isPinned -}}
{{- $required := "requiredDuringSchedulingIgnoredDuringExecution" -}}
{{- $mounts := dict "key" "toolplane/workspaces" "operator" "In" "values" (list "write") -}}
{{- $pods := dict "matchLabels" (include "toolplane.selector" (list (first .) "") | fromYaml) "matchExpressions" (list $mounts) -}}
{{- $terms := append (dig "podAffinity" $required list $settings.affinity) (dict "topologyKey" "kubernetes.io/hostname" "labelSelector" $pods) -}}
{{- $_ := mergeOverwrite $settings (dict "affinity" (dict "podAffinity" (dict $required $terms))) -}}
{{- end -}}
{{- toYaml $settings -}}
{{- end -}}

{{- define "toolplane.container" -}}
{{- $tag := .Values.image.tag | default .Chart.AppVersion -}}
image: {{ print .Values.image.repository (hasPrefix "sha256:" $tag | ternary "@" ":") $tag | quote }}
imagePullPolicy: {{ .Values.image.pullPolicy }}
{{ include "toolplane.restrictedContainer" . }}
{{- end -}}

{{/* A pod that runs once. */}}
{{- define "toolplane.taskPod" -}}
restartPolicy: Never
{{ include "toolplane.restrictedPod" .Values.user }}
{{- include "toolplane.placement" (list . .Values.defaults) }}
{{- end -}}

{{- define "toolplane.taskContainer" -}}
{{ include "toolplane.container" . }}
resources: {{ toJson .Values.defaults.resources }}
{{- end -}}

{{- define "toolplane.awaitGateway" -}}
- name: await-gateway
  {{- include "toolplane.taskContainer" . | nindent 2 }}
  command: [toolplane-ready, {{ include "toolplane.gatewayAddress" . | quote }}, "600"]
{{- end -}}

{{/* Takes the `bundled` values of a server. */}}
{{- define "toolplane.dataClaim" -}}
volumeClaimTemplates:
  - apiVersion: v1
    kind: PersistentVolumeClaim
    metadata: { name: data }
    spec:
      accessModes: [ReadWriteOnce]
      resources: { requests: { storage: {{ quote .size }} } }
      {{- with .storageClass }}
      storageClassName: {{ quote . }}
      {{- end }}
{{- end -}}
