# Toolplane on one machine. See docs/deploy.md.
#   docker compose up --build --wait
#   docker compose exec tool-gateway toolplane call datetime --tenant default
name: toolplane

x-container: &container
  image: ${TOOLPLANE_IMAGE:-toolplane:local}
  pull_policy: never
  read_only: true
  tmpfs: ['/tmp:exec,mode=1777']
  cap_drop: [ALL]
  security_opt: ['no-new-privileges:true']

x-service: &service
  <<: *container
  restart: unless-stopped
  # Longer than the 25 s for which a service drains.
  stop_grace_period: 35s
  healthcheck:
    test: [CMD, toolplane-ready]
    interval: 3s
    timeout: 6s
    start_period: 2m

x-common: &common
  TOOLPLANE_ENV_FILE: /run/toolplane/env
  TOOLPLANE_NATS_URL: nats://nats:4222
  OTEL_EXPORTER_OTLP_ENDPOINT: ${OTEL_EXPORTER_OTLP_ENDPOINT:-}

x-stateful: &stateful
  <<: *common
  # The role is in each container's own secrets.
  TOOLPLANE_DATABASE_URL: postgres://postgres:5432/toolplane

x-after-migration: &after-migration
  migrate: { condition: service_completed_successfully }
  nats: { condition: service_healthy }

x-after-configuration: &after-configuration
  configure: { condition: service_completed_successfully }

services:
  setup:
    <<: *container
    build:
      context: .
      target: ${TOOLPLANE_TARGET:-runtime}
      args:
        BASE_IMAGE: ${TOOLPLANE_BASE_IMAGE:-node:24-bookworm-slim}
    # New volumes belong to root.
    user: '0:0'
    network_mode: none
    entrypoint: [node, /app/compose/setup.mjs]
    volumes:
      - ./deploy/compose:/app/compose:ro
      - secrets-seed:/secrets/seed
      - secrets-nats:/secrets/nats
      - secrets-postgres:/secrets/postgres
      - secrets-grafana:/secrets/grafana
      - secrets-migrate:/secrets/migrate
      - secrets-configure:/secrets/configure
      - secrets-tool-gateway:/secrets/tool-gateway
      - secrets-policy:/secrets/policy
      - secrets-secure-cli-exec:/secrets/secure-cli-exec
      - secrets-mcp-manager:/secrets/mcp-manager
      - secrets-media-workers:/secrets/media-workers
      - secrets-subagent-supervisor:/secrets/subagent-supervisor
      - secrets-team-board:/secrets/team-board

  nats:
    image: ${NATS_IMAGE:-nats:2.11-alpine}
    restart: unless-stopped
    command: [nats-server, --config, /run/toolplane/nats.conf]
    ports: ['${TOOLPLANE_BIND:-127.0.0.1}:${TOOLPLANE_NATS_PORT:-4222}:4222']
    networks: [default, exec]
    volumes: ['secrets-nats:/run/toolplane:ro', 'nats:/data']
    healthcheck:
      test: [CMD, wget, -q, -O, /dev/null, 'http://127.0.0.1:8222/healthz']
      interval: 2s
      start_period: 1m
    depends_on:
      setup: { condition: service_completed_successfully }

  postgres:
    image: ${POSTGRES_IMAGE:-pgvector/pgvector:pg17}
    restart: unless-stopped
    command: [postgres, -c, max_connections=200]
    shm_size: 256m
    environment:
      # The image's own path changed with Postgres 18, which refuses a volume at the earlier one.
      PGDATA: /var/lib/toolplane/postgres
      POSTGRES_PASSWORD_FILE: /run/toolplane/superuser-password
      TOOLPLANE_PASSWORD_FILE: /run/toolplane/password
    volumes:
      - secrets-postgres:/run/toolplane:ro
      - ./deploy/helm/toolplane/files/postgres-init.sh:/docker-entrypoint-initdb.d/toolplane.sh:ro
      - postgres:/var/lib/toolplane/postgres
    healthcheck:
      # Over TCP, which stays closed until the first start has finished.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, toolplane]
      interval: 2s
      start_period: 2m
    depends_on:
      setup: { condition: service_completed_successfully }

  migrate:
    <<: *container
    command: [migrate, --roles]
    environment: *stateful
    volumes: ['secrets-migrate:/run/toolplane:ro']
    depends_on:
      postgres: { condition: service_healthy }

  policy:
    <<: *service
    command: [serve, policy]
    environment: *stateful
    volumes: ['secrets-policy:/run/toolplane:ro']
    depends_on: *after-migration

  tool-gateway:
    <<: *service
    command: [serve, tool-gateway]
    environment:
      <<: *stateful
      TOOLPLANE_URL: http://127.0.0.1:8080
      # Docker keeps its volumes on one disk, so this one shows the room that Postgres has.
      TOOLPLANE_DATABASE_FOLDER: /var/lib/toolplane/workspaces
    ports: ['${TOOLPLANE_BIND:-127.0.0.1}:${TOOLPLANE_PORT:-8080}:8080']
    volumes: ['secrets-tool-gateway:/run/toolplane:ro', 'workspaces:/var/lib/toolplane/workspaces']
    depends_on: *after-migration

  configure:
    <<: *container
    command: [apply, --if-changed, --file, /etc/toolplane/toolplane.yaml]
    # For the variables that the configuration names, such as provider keys.
    env_file: [{ path: .env, required: false }]
    environment:
      TOOLPLANE_ENV_FILE: /run/toolplane/env
      TOOLPLANE_URL: http://tool-gateway:8080
    volumes: ['secrets-configure:/run/toolplane:ro', './deploy/compose:/etc/toolplane:ro']
    depends_on:
      policy: { condition: service_healthy }
      tool-gateway: { condition: service_healthy }

  secure-cli-exec:
    <<: *service
    command: [serve, secure-cli-exec]
    environment:
      <<: *common
      TOOLPLANE_SECRET_PATHS: /run/toolplane
      TOOLPLANE_COMMANDS_MEMORY_MB: 3072
    # The commands' memory, their temporary files, and 1 GiB for the service.
    mem_limit: 8g
    tmpfs: ['/tmp:exec,mode=1777,size=4g']
    # Commands with a network find neither Postgres nor another service on it.
    networks: [exec]
    volumes:
      - secrets-secure-cli-exec:/run/toolplane:ro
      - workspaces:/var/lib/toolplane/workspaces
    depends_on: *after-configuration

  mcp-manager:
    <<: *service
    command: [serve, mcp-manager]
    environment:
      <<: *stateful
      TOOLPLANE_SECRET_PATHS: /run/toolplane
    volumes:
      - secrets-mcp-manager:/run/toolplane:ro
      - workspaces:/var/lib/toolplane/workspaces
    depends_on: *after-configuration

  media-workers:
    <<: *service
    command: [serve, media-workers]
    environment: *stateful
    volumes:
      - secrets-media-workers:/run/toolplane:ro
      - workspaces:/var/lib/toolplane/workspaces
    depends_on: *after-configuration

  subagent-supervisor:
    <<: *service
    command: [serve, subagent-supervisor]
    environment: *stateful
    volumes:
      - secrets-subagent-supervisor:/run/toolplane:ro
    depends_on: *after-configuration

  team-board:
    <<: *service
    command: [serve, team-board]
    environment: *stateful
    volumes:
      - secrets-team-board:/run/toolplane:ro
    depends_on: *after-configuration

  otel-collector:
    profiles: [observability]
    image: otel/opentelemetry-collector:0.128.0
    restart: unless-stopped
    command: [--config, /etc/otelcol/toolplane.yaml]
    ports: ['127.0.0.1:4318:4318']
    networks: [default, exec]
    volumes: ['./deploy/observability/otel-collector.yaml:/etc/otelcol/toolplane.yaml:ro']

  jaeger:
    profiles: [observability]
    image: jaegertracing/all-in-one:1.70.0
    restart: unless-stopped
    command: [--memory.max-traces=50000]
    ports: ['127.0.0.1:16686:16686']

  prometheus:
    profiles: [observability]
    image: prom/prometheus:v3.4.1
    restart: unless-stopped
    command:
      - --config.file=/etc/prometheus/prometheus.yml
      - --storage.tsdb.path=/prometheus
      - --web.enable-remote-write-receiver
    ports: ['127.0.0.1:9090:9090']
    volumes:
      - ./deploy/observability/prometheus.yml:/etc/prometheus/prometheus.yml:ro
      - ./deploy/observability/alerts.yml:/etc/prometheus/alerts.yml:ro
      - prometheus:/prometheus

  # Prometheus has every tenant's metrics and no login, so it stays off the commands' network. This
  # carries secure-cli-exec's metrics to it, and listens to nobody.
  exec-metrics:
    profiles: [observability]
    image: prom/prometheus:v3.4.1
    restart: unless-stopped
    command:
      - --agent
      - --config.file=/etc/prometheus/exec-metrics.yml
      - --storage.agent.path=/prometheus
      - --web.listen-address=127.0.0.1:9090
    networks: [default, exec]
    volumes: ['./deploy/observability/exec-metrics.yml:/etc/prometheus/exec-metrics.yml:ro']

  grafana:
    profiles: [observability]
    image: grafana/grafana:12.0.2
    restart: unless-stopped
    environment:
      GF_SECURITY_ADMIN_PASSWORD__FILE: /run/toolplane/password
    ports: ['127.0.0.1:3000:3000']
    volumes:
      - secrets-grafana:/run/toolplane:ro
      - grafana:/var/lib/grafana
      - ./deploy/observability/grafana/provisioning:/etc/grafana/provisioning:ro
      - ./deploy/observability/grafana/dashboards:/var/lib/grafana/dashboards:ro
    depends_on:
      setup: { condition: service_completed_successfully }

networks:
  exec: {}

volumes:
  workspaces: {}
  nats: {}
  postgres: {}
  prometheus: {}
  grafana: {}
  secrets-seed: {}
  secrets-nats: {}
  secrets-postgres: {}
  secrets-grafana: {}
  secrets-migrate: {}
  secrets-configure: {}
  secrets-tool-gateway: {}
  secrets-policy: {}
  secrets-secure-cli-exec: {}
  secrets-mcp-manager: {}
  secrets-media-workers: {}
  secrets-subagent-supervisor: {}
  secrets-team-board: {}
