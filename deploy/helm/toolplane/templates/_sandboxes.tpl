{{/* The backends that `config` gives to the platform, its tenants and their agents, as JSON lists. */}}
{{- define "toolplane.backends" -}}
{{- $config := include "toolplane.config" . | fromYaml -}}
{{- $platform := dig "backend" "landlock" ($config.sandbox | default dict) -}}
{{- $named := list $platform -}}
{{- $used := list -}}
{{- range $tenant := $config.tenants -}}
{{- $shared := dig "backend" $platform (($tenant | default dict).sandbox | default dict) -}}
{{- $named = append $named $shared -}}
{{- range $agent := ($tenant | default dict).agents -}}
{{- $used = append $used (dig "backend" $shared (($agent | default dict).sandbox | default dict)) -}}
{{- end -}}
{{- end -}}
{{- dict "named" (concat $named $used) "used" ($used | default $named) | toJson -}}
{{- end -}}

{{/* Empty if sandboxes get no pods. */}}
{{- define "toolplane.sandboxNamespace" -}}
{{- if or .Values.sandboxPods.enabled (has "kubernetes" (include "toolplane.backends" . | fromJson).named) -}}
{{- $name := include "toolplane.name" . -}}
{{- $own := eq $name "toolplane" | ternary .Release.Namespace (print .Release.Namespace "-" $name) -}}
{{- if gt (len $own) 53 }}{{ $own = print "toolplane-" (sha256sum $own | trunc 10) }}{{ end -}}
{{- .Values.sandboxPods.namespace | default (print $own "-sandboxes") -}}
{{- end -}}
{{- end -}}

{{- define "toolplane.gatePort" }}8081{{ end -}}

{{- define "toolplane.workspaceClaim" -}}
{{- .Values.workspaces.existingClaim | default (print (include "toolplane.name" .) "-workspaces") -}}
{{- end -}}

{{/* (list $ settings). The account with which secure-cli-exec runs pods. */}}
{{- define "toolplane.execAccount" -}}
{{- (last .).serviceAccountName | default (print (include "toolplane.name" (first .)) "-secure-cli-exec") -}}
{{- end -}}

{{- define "toolplane.sandboxEnv" -}}
{{- $pods := .Values.sandboxPods -}}
{{- $placement := pick $pods "nodeSelector" "tolerations" -}}
{{- $secrets := list -}}
{{- range $pods.pullSecrets }}{{ $secrets = append $secrets (dict "name" .) }}{{ end -}}
{{- $_ := set $placement "imagePullSecrets" $secrets -}}
{{- if eq .Values.workspaces.accessMode "ReadWriteOnce" -}}
{{- $here := dict "matchFields" (list (dict "key" "metadata.name" "operator" "In" "values" (list "$(NODE_NAME)"))) -}}
{{- $_ := set $placement "affinity" (dict "nodeAffinity" (dict "requiredDuringSchedulingIgnoredDuringExecution" (dict "nodeSelectorTerms" (list $here)))) -}}
{{- end -}}
- { name: NODE_NAME, valueFrom: { fieldRef: { fieldPath: spec.nodeName } } }
- { name: POD_IP, valueFrom: { fieldRef: { fieldPath: status.podIP } } }
- { name: TOOLPLANE_SANDBOX_NAMESPACE, value: {{ include "toolplane.sandboxNamespace" . | quote }} }
- { name: TOOLPLANE_SANDBOX_CLAIM, value: {{ $pods.existingClaim | default "workspaces" | quote }} }
- { name: TOOLPLANE_SANDBOX_GATE, value: "$(POD_IP):{{ include "toolplane.gatePort" . }}" }
- { name: TOOLPLANE_SANDBOX_IMAGE, value: {{ (include "toolplane.container" . | fromYaml).image | quote }} }
- { name: TOOLPLANE_SANDBOX_PULL_POLICY, value: {{ .Values.image.pullPolicy }} }
- { name: TOOLPLANE_SANDBOX_PLACEMENT, value: {{ toJson $placement | quote }} }
{{- end -}}

{{/* Egress rules to the API server, whose own addresses a policy must name, and not its Service's. */}}
{{- define "toolplane.rulesToApiServer" -}}
{{- $rules := .Values.networkPolicy.apiServer -}}
{{- if not $rules -}}
{{- $slice := lookup "discovery.k8s.io/v1" "EndpointSlice" "default" "kubernetes" -}}
{{- range $slice.endpoints -}}
{{- $address := first .addresses -}}
{{- $block := dict "ipBlock" (dict "cidr" (print $address (contains ":" $address | ternary "/128" "/32"))) -}}
{{- $rules = append $rules (dict "to" (list $block) "ports" (list (pick (first $slice.ports) "port"))) -}}
{{- end -}}
{{- end -}}
{{- if not $rules -}}
{{- fail "The network policies would cut secure-cli-exec off from the API server, and this rendering cannot see its address: give networkPolicy.apiServer an egress rule." -}}
{{- end -}}
{{- include "toolplane.rules" $rules -}}
{{- end -}}

{{/* Takes a namespace's name. */}}
{{- define "toolplane.namespacePeer" -}}
namespaceSelector: { matchLabels: { kubernetes.io/metadata.name: {{ quote . }} } }
{{- end -}}
