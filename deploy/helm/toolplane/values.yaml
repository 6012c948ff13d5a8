# The defaults are a trial: bundled NATS and Postgres, and one node for the workspaces.
# docs/kubernetes.md has a set of values for production.

image:
  # No image is published. Build the project's Dockerfile, and push it to your registry.
  repository: toolplane
  # Empty: the chart's appVersion.
  tag: ''
  pullPolicy: IfNotPresent
  pullSecrets: []

# A Toolplane configuration file (docs/configuration.md), applied after each install and upgrade
# that changes it. Without tenants, there is a tenant `default` with an agent `default`.
config: {}

configure:
  # Off if you run `toolplane apply` yourself.
  enabled: true
  # Removes what `config` leaves out, inside the tenants that it names.
  prune: false
  # A Secret whose keys fill in the ${NAME}s of `config`.
  existingSecret: ''
  # A cron schedule, such as '*/10 * * * *', at which `config` is applied whole. That undoes what
  # the API has changed of it. Empty: never.
  schedule: ''

secretFiles:
  # Secrets that the policy service mounts. `config` names a key of one as ${file:SECRET/KEY}, and
  # follows it when it changes.
  existingSecrets: []

secrets:
  # A Secret with master-keys, encryption-keys and the passwords that docs/kubernetes.md lists.
  # Empty: the chart generates them once, which `helm template` and Argo CD cannot do.
  existingSecret: ''

# How long a stopping pod lets its calls finish. The grace period is 15 s more.
drainSeconds: 25

# For every service. Each key can be set again under services.<name>.
defaults:
  autoscaling:
    enabled: true
    minReplicas: 2
    maxReplicas: 4
    # A service's process uses about one core at most.
    cpuPerPod: 600m
  # Without autoscaling.
  replicas: 2
  maxUnavailable: 1
  resources:
    requests: { cpu: 50m, memory: 192Mi }
    limits: { memory: 1Gi }
  tmpSize: 1Gi
  # More variables: a name, and either text or { valueFrom: ... }.
  env: {}
  # Whole Secrets and ConfigMaps as variables. Those of `env` and of the chart win over them.
  envFrom: []
  # One without a securityContext gets the `restricted` one.
  initContainers: []
  # Off closes public addresses to a service that would have them.
  outside: true
  # More NetworkPolicy egress rules, such as for an MCP server in the cluster.
  egress: []
  volumes: []
  volumeMounts: []
  podAnnotations: {}
  podLabels: {}
  serviceAccountName: ''
  priorityClassName: ''
  runtimeClassName: ''
  nodeSelector: {}
  tolerations: []
  # Adds to the rule that keeps pods with a ReadWriteOnce volume together.
  affinity: {}

services:
  secure-cli-exec:
    # Agents' commands count against these, and are held to three quarters of the memory.
    resources:
      requests: { cpu: 100m, memory: 512Mi }
      limits: { cpu: '2', memory: 4Gi }
    tmpSize: 8Gi
  mcp-manager:
    # Stdio servers count against these.
    resources:
      limits: { memory: 4Gi }

# The ids that Toolplane's pods run with.
user: { runAsUser: 1000, runAsGroup: 1000, fsGroup: 1000 }

workspaces:
  # Of the claim that the chart makes, or of existingClaim. With ReadWriteOnce, the four services
  # that use the volume are kept on one node.
  accessMode: ReadWriteOnce
  existingClaim: ''
  storageClass: ''
  size: 20Gi

# For `sandbox.backend: kubernetes`. The image, limits and runtime_class are keys of `config`.
sandboxPods:
  # It is on anyway if `config` names that backend.
  enabled: false
  # For these pods alone. Empty: <the release's namespace>-sandboxes.
  namespace: ''
  # Off if you have made it. Have it enforce `restricted`.
  createNamespace: true
  # A claim in that namespace on the same storage as `workspaces`. Empty: a hook makes one.
  existingClaim: ''
  # Secrets in that namespace.
  pullSecrets: []
  nodeSelector: {}
  tolerations: []

nats:
  # Your own servers, with commas between. Empty: one bundled server.
  url: ''
  # Copies of each stream.
  replicas: 1
  # A Secret with <service>.creds for each service. Empty: each logs in with its password.
  credentialsSecret: ''
  tls:
    # A Secret with ca.crt, and with tls.crt and tls.key if clientCertificate is on.
    existingSecret: ''
    clientCertificate: false
  # Tenants that get an account on the bundled server, besides those in `config`.
  moreTenants: []
  # Accounts for clients that log in with a key, of which each connected tenant takes one or two.
  # They need NATS 2.10 or later. 0: no such logins.
  spareAccounts: 256
  # Your own server has those accounts, from `toolplane nats-accounts --spare-accounts`.
  keyLogins: false
  bundled:
    image: nats:2.11-alpine
    storageClass: ''
    size: 10Gi
    resources:
      requests: { cpu: 100m, memory: 128Mi }
      limits: { memory: 1Gi }

postgres:
  # Your own server. Empty: one bundled server.
  host: ''
  port: 5432
  database: toolplane
  user: toolplane
  passwordSecret: { name: '', key: password }
  tls:
    # For your own server: it must show a certificate for `host`.
    enabled: true
    # A Secret with ca.crt, and with tls.crt and tls.key if clientCertificate is on.
    existingSecret: ''
    clientCertificate: false
  # Each service logs in as <user>_<service>, which `user` creates. Off for a server or pooler that
  # lets only `user` in.
  serviceRoles: true
  # For each pod.
  poolSize: 10
  # Off for a pooler that cannot carry named prepared statements.
  preparedStatements: true
  bundled:
    image: pgvector/pgvector:pg17
    storageClass: ''
    size: 20Gi
    resources:
      requests: { cpu: 250m, memory: 512Mi }
      limits: { memory: 2Gi }

networkPolicy:
  enabled: true
  # Peers that may reach the gateway and the bundled NATS. Empty: any.
  clients: []
  # Peers that may read every service's /metrics.
  monitoring: []
  # Egress rules. Each of nats, postgres and collector is required once you name such a server of your own.
  dns:
    - to:
        - namespaceSelector: { matchLabels: { kubernetes.io/metadata.name: kube-system } }
          podSelector: { matchLabels: { k8s-app: kube-dns } }
      ports: [{ port: 53, protocol: UDP }, { port: 53, protocol: TCP }]
  nats: []
  postgres: []
  collector: []
  # For sandboxPods. Empty: the API server's addresses at the time of the install or upgrade.
  apiServer: []
  # Private and link-local ranges are always closed. Add any pod, service or node range of yours
  # that looks public.
  closedRanges: []

telemetry:
  # An OTLP/HTTP endpoint, such as http://collector.monitoring:4318.
  endpoint: ''

service:
  type: ClusterIP
  annotations: {}

ingress:
  enabled: false
  className: ''
  host: ''
  tlsSecret: ''
  annotations: {}

# These two need the Prometheus Operator.
serviceMonitor:
  enabled: false
  interval: 30s
  labels: {}
alerts:
  enabled: false
  labels: {}

# A ConfigMap for Grafana's sidecar.
dashboards:
  enabled: false
  labels: { grafana_dashboard: '1' }

# More objects for the release, as maps or as text. Each is rendered as a template.
extraObjects: []
