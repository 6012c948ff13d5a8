# One image for every service. Targets: `runtime` (the default), `full` and `sandbox`.
# The base is Debian with Node 24, npm and a user with id 1000.
ARG BASE_IMAGE=node:24-bookworm-slim

# Under the default sandbox, commands see the programs of the service's own image.
FROM ${BASE_IMAGE} AS base
RUN apt-get update \
 && apt-get install -y --no-install-recommends \
    ca-certificates curl git jq openssh-client python3 ripgrep tini \
 && rm -rf /var/lib/apt/lists/*

# Only the lockfile is read here, so a change to the source installs nothing again.
FROM base AS packages
RUN apt-get update && apt-get install -y --no-install-recommends gcc libc6-dev
WORKDIR /app
COPY .npmrc package.json package-lock.json ./
RUN npm ci --ignore-scripts --no-audit --cache /tmp/npm && rm -rf /tmp/npm

FROM packages AS runtime-packages
RUN npm prune --omit=dev --ignore-scripts --no-audit

FROM packages AS build
COPY . .
# The build only warns when the launcher cannot be compiled, and this image must have it.
RUN node scripts/build.mjs \
 && test -x dist/bin/toolplane-launcher \
 && mkdir -p /package/libs/contracts \
 && cp -r libs/contracts/generated /package/libs/contracts/ \
 && cp -r package.json LICENSE dist proto /package/

FROM base AS service
COPY --from=runtime-packages /app/node_modules /app/node_modules
COPY --from=build /package /app
COPY deploy/image/toolplane deploy/image/toolplane-ready /usr/local/bin/
RUN chmod 755 /usr/local/bin/toolplane /usr/local/bin/toolplane-ready \
 && install -d -o 1000 -g 1000 /var/lib/toolplane/workspaces
ENV NODE_ENV=production \
    HOME=/tmp \
    TOOLPLANE_HTTP_HOST=0.0.0.0 \
    TOOLPLANE_SECRET_FILES_DIR=/run/secret-files \
    TOOLPLANE_WORKSPACE_ROOT=/var/lib/toolplane/workspaces
# A number, because Kubernetes cannot tell from a name that the user is not root.
USER 1000:1000
WORKDIR /app
EXPOSE 8080
ENTRYPOINT ["tini", "--", "toolplane"]
CMD ["--help"]

# For read_document without a provider.
FROM service AS full
USER root
RUN apt-get update \
 && apt-get install -y --no-install-recommends pandoc poppler-utils \
 && rm -rf /var/lib/apt/lists/*
USER 1000:1000

# What commands run in when `sandbox.backend` is `docker`. It holds nothing of Toolplane.
FROM base AS sandbox
USER 1000:1000
WORKDIR /workspace
ENTRYPOINT []
CMD ["sleep", "infinity"]

FROM service AS runtime
