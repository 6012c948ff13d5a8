{{- range $name, $service := include "toolplane.services" . | fromYaml }}
{{- $this := list $ $name }}
{{- $needs := $service.needs }}
{{- $connections := list $ $name $needs.database }}
{{- $hasRole := and $needs.database $.Values.postgres.serviceRoles }}
{{- $secretFiles := eq $name "policy" | ternary $.Values.secretFiles.existingSecrets list }}
{{- $runsPods := and (eq $name "secure-cli-exec") (include "toolplane.sandboxNamespace" $) }}
{{- if $runsPods }}
{{- $_ := set $service "serviceAccountName" (include "toolplane.execAccount" (list $ $service)) }}
{{- end }}
---
apiVersion: apps/v1
kind: Deployment
metadata: {{- include "toolplane.metadata" $this | nindent 2 }}
spec:
  {{- if not $service.autoscaling.enabled }}
  replicas: {{ $service.replicas }}
  {{- end }}
  strategy:
    rollingUpdate: { maxUnavailable: 0, maxSurge: 25% }
  selector:
    matchLabels: {{- include "toolplane.selector" $this | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "toolplane.labels" $this | nindent 8 }}
        toolplane/role: service
        toolplane/workspaces: {{ $needs.workspaces | default "none" }}
        {{- with $service.podLabels }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
      {{- with $service.podAnnotations }}
      annotations: {{ toJson . }}
      {{- end }}
    spec:
      {{- include "toolplane.restrictedPod" $.Values.user | nindent 6 }}
      {{- include "toolplane.placement" (list $ (include "toolplane.withPinning" (list $ $service) | fromYaml)) | indent 6 }}
      terminationGracePeriodSeconds: {{ add $.Values.drainSeconds 15 }}
      {{- if not $service.isPinned }}
      topologySpreadConstraints:
        {{- range list "topology.kubernetes.io/zone" "kubernetes.io/hostname" }}
        - topologyKey: {{ . }}
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {{- include "toolplane.selector" $this | nindent 14 }}
        {{- end }}
      {{- end }}
      {{- if or $hasRole $service.initContainers }}
      initContainers:
        {{- range $service.initContainers }}
        {{- $restricted := include "toolplane.restrictedContainer" $ | fromYaml }}
        - {{ hasKey . "securityContext" | ternary . (merge $restricted .) | toJson }}
        {{- end }}
        {{- if $hasRole }}
        {{- include "toolplane.roleContainer" $this | nindent 8 }}
        {{- end }}
      {{- end }}
      containers:
        - name: {{ $name }}
          {{- include "toolplane.container" $ | nindent 10 }}
          args: [serve, {{ $name }}]
          ports: [{ name: http, containerPort: 8080 }]
          resources: {{ toJson $service.resources }}
          env:
            {{- include "toolplane.serviceEnv" (list $ $name $service) | nindent 12 }}
          {{- with $service.envFrom }}
          envFrom: {{ toJson . }}
          {{- end }}
          startupProbe:
            httpGet: { path: /healthz, port: http }
            periodSeconds: 2
            # Many pods that start at once on a small node share its cores.
            failureThreshold: 150
          livenessProbe:
            httpGet: { path: /healthz, port: http }
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: { path: /readyz, port: http }
            periodSeconds: 5
            timeoutSeconds: 4
          volumeMounts:
            - { name: tmp, mountPath: /tmp }
            {{- if $needs.workspaces }}
            - { name: workspaces, mountPath: /var/lib/toolplane/workspaces }
            {{- end }}
            {{- if $hasRole }}
            - { name: role, mountPath: /run/toolplane/role, readOnly: true }
            {{- end }}
            {{- if $runsPods }}
            - { name: cluster-token, mountPath: /var/run/secrets/kubernetes.io/serviceaccount, readOnly: true }
            {{- end }}
            {{- include "toolplane.secretMounts" $connections | indent 12 }}
            {{- range $index, $secret := $secretFiles }}
            - { name: secret-files-{{ $index }}, mountPath: /run/secret-files/{{ $secret }}, readOnly: true }
            {{- end }}
            {{- range $service.volumeMounts }}
            - {{ toJson . }}
            {{- end }}
      volumes:
        - { name: tmp, emptyDir: { sizeLimit: {{ quote $service.tmpSize }} } }
        {{- if $needs.workspaces }}
        - name: workspaces
          persistentVolumeClaim:
            claimName: {{ include "toolplane.workspaceClaim" $ | quote }}
        {{- end }}
        {{- if $hasRole }}
        - { name: role, emptyDir: { medium: Memory, sizeLimit: 1Mi } }
        {{- end }}
        {{- if $runsPods }}
        - name: cluster-token
          projected:
            sources: [{ serviceAccountToken: { path: token } }, { configMap: { name: kube-root-ca.crt } }]
        {{- end }}
        {{- include "toolplane.secretVolumes" $connections | indent 8 }}
        {{- range $index, $secret := $secretFiles }}
        - { name: secret-files-{{ $index }}, secret: { secretName: {{ quote $secret }} } }
        {{- end }}
        {{- range $service.volumes }}
        - {{ toJson . }}
        {{- end }}
{{- end }}
