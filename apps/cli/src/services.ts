import type { ServiceName } from '#contracts';
import type { Schema } from '#event-store';
import type { ServiceDefinition } from '#service';

/** Loaded on demand, so that `serve` pays for one service only. The gateway comes last. */
export const SERVICES = {
  policy: async () => (await import('#services/policy')).policyService,
  'secure-cli-exec': async () => (await import('#services/secure-cli-exec')).secureCliExecService,
  'mcp-manager': async () => (await import('#services/mcp-manager')).mcpManagerService,
  'media-workers': async () => (await import('#services/media-workers')).mediaWorkersService,
  'subagent-supervisor': async () =>
    (await import('#services/subagent-supervisor')).supervisorService,
  'team-board': async () => (await import('#services/team-board')).boardService,
  'tool-gateway': async () => (await import('#services/tool-gateway')).gatewayService,
} satisfies Record<ServiceName, () => Promise<ServiceDefinition>>;

export const loadServices = (): Promise<ServiceDefinition[]> =>
  Promise.all(Object.values(SERVICES).map((load) => load()));

export const loadSchemas = async (): Promise<Schema[]> =>
  (await loadServices()).flatMap(({ schemas = [] }) => schemas);
