{{- /* Mistakes that span several values, which the schema would report less clearly. */ -}}
{{- $nats := .Values.nats -}}
{{- $postgres := .Values.postgres -}}

{{- if and (not $nats.url) (or $nats.credentialsSecret $nats.tls.existingSecret (gt (int $nats.replicas) 1)) -}}
{{- fail "nats.credentialsSecret, nats.tls and nats.replicas are for servers of your own: set nats.url." -}}
{{- end -}}
{{- if and (not $postgres.host) (or $postgres.passwordSecret.name $postgres.tls.existingSecret) -}}
{{- fail "postgres.passwordSecret and postgres.tls are for a server of your own: set postgres.host." -}}
{{- end -}}
{{- if and $postgres.host (not $postgres.passwordSecret.name) (not .Values.secrets.existingSecret) -}}
{{- fail "postgres.host needs a password: set postgres.passwordSecret.name." -}}
{{- end -}}
{{- if and $postgres.tls.existingSecret (not $postgres.tls.enabled) -}}
{{- fail "postgres.tls.existingSecret is set, but postgres.tls.enabled is off." -}}
{{- end -}}
{{- range $server, $tls := dict "nats" $nats.tls "postgres" $postgres.tls -}}
{{- if and $tls.clientCertificate (not $tls.existingSecret) -}}
{{- fail (printf "%s.tls.clientCertificate needs %s.tls.existingSecret." $server $server) -}}
{{- end -}}
{{- end -}}

{{- range $server, $address := dict "nats" $nats.url "postgres" $postgres.host "collector" .Values.telemetry.endpoint -}}
{{- if and $.Values.networkPolicy.enabled $address (not (get $.Values.networkPolicy $server)) -}}
{{- fail (printf "The network policies would cut off %s: give networkPolicy.%s an egress rule." $address $server) -}}
{{- end -}}
{{- end -}}
{{- if and .Values.networkPolicy.enabled .Values.serviceMonitor.enabled (not .Values.networkPolicy.monitoring) -}}
{{- fail "The network policies would keep Prometheus out: name it in networkPolicy.monitoring." -}}
{{- end -}}
{{- if and .Values.ingress.enabled (not .Values.ingress.host) -}}
{{- fail "ingress.enabled needs ingress.host." -}}
{{- end -}}

{{- range $name, $service := include "toolplane.services" . | fromYaml -}}
{{- if and $service.autoscaling.enabled (gt (int $service.autoscaling.minReplicas) (int $service.autoscaling.maxReplicas)) -}}
{{- fail (printf "autoscaling.minReplicas of %s is above its maxReplicas." $name) -}}
{{- end -}}
{{- end -}}

{{- if not $nats.url -}}
{{- $seen := dict -}}
{{- range include "toolplane.natsUsers" . | fromJsonArray -}}
{{- $variable := include "toolplane.natsVariable" . -}}
{{- if hasKey $seen $variable -}}
{{- fail (printf "The NATS logins %s and %s would share a password: rename a tenant." (get $seen $variable) .) -}}
{{- end -}}
{{- $_ := set $seen $variable . -}}
{{- end -}}
{{- end -}}

{{- if eq (include "toolplane.sandboxNamespace" .) .Release.Namespace -}}
{{- fail "sandboxPods.namespace must not be the release's: whoever starts pods there can read its Secrets." -}}
{{- end -}}
{{- $services := include "toolplane.services" . | fromYaml -}}
{{- $gVisor := "(?i)gvisor|runsc" -}}
{{- if and (regexMatch $gVisor (get $services "secure-cli-exec").runtimeClassName) (has "landlock" (include "toolplane.backends" . | fromJson).used) -}}
{{- fail "gVisor has no Landlock, so secure-cli-exec could run no command. Take its runtimeClassName away, or set config.sandbox.backend to kubernetes, with runtime_class." -}}
{{- end -}}
{{- if regexMatch $gVisor (get $services "mcp-manager").runtimeClassName -}}
{{- range $tenant := .Values.config.tenants -}}
{{- range $name, $server := ($tenant | default dict).mcp_servers -}}
{{- if and $server.command (ne (toJson $server.sandbox) "false") -}}
{{- fail (printf "gVisor has no Landlock, so mcp-manager could not confine the stdio server %s. Take its runtimeClassName away." $name) -}}
{{- end -}}
{{- end -}}
{{- end -}}
{{- end -}}

{{- if and .Values.configure.schedule (not .Values.configure.enabled) -}}
{{- fail "configure.schedule is set, but configure.enabled is off." -}}
{{- end -}}

{{- /* A new encryption key would lock every stored secret away, so one is made only where the cluster shows that there was none. */ -}}
{{- if not .Values.secrets.existingSecret -}}
{{- $namespace := .Release.Namespace -}}
{{- $name := include "toolplane.name" . -}}
{{- /* From a cluster, even an empty list has fields. */ -}}
{{- if not (lookup "v1" "Secret" $namespace "") -}}
{{- fail "This rendering cannot see the cluster, as with helm template or Argo CD, so it would make a new encryption key each time. Set secrets.existingSecret: see docs/kubernetes.md." -}}
{{- end -}}
{{- $hasKey := dig "data" "encryption-keys" "" (lookup "v1" "Secret" $namespace (include "toolplane.secretName" .)) -}}
{{- $hasRun := or (lookup "apps/v1" "Deployment" $namespace (print $name "-policy")) (lookup "v1" "PersistentVolumeClaim" $namespace (print "data-" $name "-postgres-0")) -}}
{{- if and $hasRun (not $hasKey) -}}
{{- fail (printf "Toolplane has run here, but the Secret %s has no encryption-keys, and a new key could not read the database. Restore that Secret, or set secrets.existingSecret." (include "toolplane.secretName" .)) -}}
{{- end -}}
{{- end -}}
