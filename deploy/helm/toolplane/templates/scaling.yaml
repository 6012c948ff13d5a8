{{- range $name, $service := include "toolplane.services" . | fromYaml }}
{{- $this := list $ $name }}
{{- if $service.autoscaling.enabled }}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {{- include "toolplane.metadata" $this | nindent 2 }}
spec:
  scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: {{ include "toolplane.name" $ }}-{{ $name }} }
  minReplicas: {{ $service.autoscaling.minReplicas }}
  maxReplicas: {{ $service.autoscaling.maxReplicas }}
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: { type: AverageValue, averageValue: {{ quote $service.autoscaling.cpuPerPod }} }
{{- end }}
{{- /* Pinned pods can only move all together, so a budget would block their node's drain for ever. */}}
{{- if not $service.isPinned }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {{- include "toolplane.metadata" $this | nindent 2 }}
spec:
  maxUnavailable: {{ toJson $service.maxUnavailable }}
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {{- include "toolplane.selector" $this | nindent 6 }}
{{- end }}
{{- end }}
