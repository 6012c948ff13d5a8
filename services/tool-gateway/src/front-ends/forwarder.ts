import type { Bus } from '#bus';
import type { ConfigCache } from '#config-cache';
import type { JsonObject, Operation, Route } from '#contracts';
import type { Scrubber } from '#scrubber';
import { type Principal, requireAgent } from '../calls/access.ts';
import type { PolicyClient } from './policy-client.ts';

/** Answers a route whose operation another service owns. */
export class Forwarder {
  constructor(
    private readonly bus: Bus,
    private readonly config: ConfigCache,
    private readonly policy: PolicyClient,
  ) {}

  async forward(
    operation: Operation,
    route: Route,
    request: JsonObject,
    principal: Principal,
  ): Promise<unknown> {
    const { agent_id, tenant } = request as { agent_id?: string; tenant: string };
    // Only the gateway knows which agents a key is limited to.
    if (agent_id && route.keys.includes('agent')) requireAgent(principal, agent_id);
    const { scrub: fields } = route;
    if (!fields) return this.ask(operation, route, request);

    const { scrubber } = await this.config.secrets(tenant);
    const reply = (await this.ask(operation, route, request)) as JsonObject;
    if (!Array.isArray(reply.items)) return scrubbed(reply, fields, scrubber);
    return { ...reply, items: reply.items.map((item) => scrubbed(item, fields, scrubber)) };
  }

  private ask(operation: Operation, route: Route, request: JsonObject): Promise<unknown> {
    if (route.changes_config) return this.policy.change(operation, request);
    if (operation.owner === 'policy') return this.policy.ask(operation, request);
    return this.bus.request(operation, request, { timeoutMs: route.timeout_ms });
  }
}

/** People's text is stored as it was written, so it is scrubbed on the way out. */
function scrubbed(record: JsonObject, fields: readonly string[], scrubber: Scrubber): JsonObject {
  if (fields.includes('*')) return scrubber.json(record).value;
  const texts = Object.fromEntries(fields.map((field) => [field, record[field]]));
  return { ...record, ...scrubber.json(texts).value };
}
