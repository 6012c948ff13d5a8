import { MoreThan } from 'typeorm';
import { v7 as timeOrderedId, validate as isUuid } from 'uuid';
import type { Clock } from '#concurrency';
import { valueAt, withValue } from '#config';
import {
  type Actor,
  Fault,
  isJsonObject,
  type JsonObject,
  type McpAccessAsk,
  type McpAccessListRequest,
  type McpAccessPage,
  type McpAccessReference,
  type McpAccessRequest,
  type McpAccessReview,
  unwrap,
} from '#contracts';
import type { Sql } from '#event-store';
import { requireTenant } from '../access/actor.ts';
import { type ConfigStore, noSuchTenant } from '../configuration/config-store.ts';
import type { Editor } from '../configuration/editor.ts';
import { cursorOf, pageOf, sizeOf } from '../paging.ts';
import { type AccessCommand, accessRequestDecider } from './access-request.decider.ts';
import { openRequest, wishOf } from './access-request.projection.ts';
import { AccessRequestRow } from './access-request.entity.ts';

const PENDING_COUNT_MAX = 1_000;
const TEXT_LENGTH_MAX = 2_000;
const TOOL_COUNT_MAX = 200;
const NAME_BYTES_MAX = 255;
const STATUSES = ['', 'pending', 'approved', 'rejected'];

/** Any key of a tenant may ask. Only an administrator sees the list and decides. */
export class AccessRequests {
  constructor(
    private readonly store: ConfigStore,
    private readonly editor: Editor,
    private readonly clock: Clock,
  ) {}

  async request(ask: McpAccessAsk): Promise<McpAccessRequest> {
    const { actor, tenant, server, user_id, agent_id, tool_allow, reason } = ask;
    requireMember(actor, tenant);
    if (!user_id && !agent_id) throw new Fault('bad_request', 'Give a user_id or an agent_id.');
    requireModest(tool_allow, reason, [user_id, agent_id]);
    const wish = wishOf(ask, await this.store.vault.cipherOf(tenant));

    return this.store.database.transaction(async (tx) => {
      await this.requireTargets(tx, ask);
      await tx.lock(`mcp access/${tenant}`);
      const pending = await tx
        .repository(AccessRequestRow)
        .find({ select: { id: true, wish: true }, where: { tenant, status: 'pending' } });
      const same = pending.find((row) => row.wish === wish);
      if (!same && pending.length >= PENDING_COUNT_MAX) {
        throw new Fault(
          'overloaded',
          `${PENDING_COUNT_MAX} requests wait for an administrator already.`,
        );
      }
      const id = same?.id ?? timeOrderedId();
      const scope = user_id ? 'user' : 'agent';
      const data = { server, scope, agent_id, tool_allow, requested_at: this.now };
      const command: AccessCommand = { type: 'request', data, requester: { user_id, reason } };
      const stream = { tenant, id, userId: user_id };
      unwrap(await this.store.events.execute(tx, accessRequestDecider, stream, command));
      return this.read(tx, tenant, id);
    });
  }

  async list(request: McpAccessListRequest): Promise<McpAccessPage> {
    const { actor, tenant, status } = request;
    requireTenant(actor, tenant);
    if (!(await this.store.rows(this.store.database, [tenant])).has(tenant))
      throw noSuchTenant(tenant);
    if (!STATUSES.includes(status)) {
      throw new Fault('bad_request', 'status must be pending, approved or rejected.');
    }
    const rows = await this.store.database.repository(AccessRequestRow).find({
      where: { tenant, id: MoreThan(cursorOf(request)), ...(status && { status }) },
      order: { id: 'ASC' },
      take: sizeOf(request) + 1,
    });
    const cipher = await this.store.vault.cipherOf(tenant);
    return pageOf(
      request,
      rows.map((row) => openRequest(row, cipher)),
      ({ id }) => id,
    );
  }

  async get({ actor, tenant, id }: McpAccessReference): Promise<McpAccessRequest> {
    requireMember(actor, tenant);
    const request = await this.read(this.store.database, tenant, id);
    if (actor.kind !== 'agent' || request.user_id === (actor.user_id ?? request.user_id))
      return request;
    throw new Fault('denied', "This key is one user's, and the request is not theirs.");
  }

  async review({
    actor,
    tenant,
    id,
    approve,
    note,
    tool_allow,
  }: McpAccessReview): Promise<McpAccessRequest> {
    requireTenant(actor, tenant);
    requireModest(tool_allow, note);
    const data = { tool_allow, reviewed_by: actor.name, reviewed_at: this.now };
    const command: AccessCommand = {
      type: 'review',
      status: approve ? 'approved' : 'rejected',
      data,
      note,
    };

    return this.store.exclusively(async (tx) => {
      const stream = { tenant, id, userId: (await this.read(tx, tenant, id)).user_id };
      const { events } = unwrap(
        await this.store.events.execute(tx, accessRequestDecider, stream, command),
      );
      const request = await this.read(tx, tenant, id);
      if (!approve || events.length === 0) return request;
      await this.requireTargets(tx, { ...request, tenant });
      await this.editor.edit(tx, {
        actor,
        cause: `MCP access request ${id}`,
        scopes: [tenant],
        propose: ({ document }) => withGrant(document, tenant, request),
      });
      return request;
    });
  }

  /** How many requests still name the user. */
  async countOf(sql: Sql, tenant: string, userId: string): Promise<number> {
    const person = (await this.store.vault.cipherOf(tenant)).person(userId);
    const streams = await sql.query(
      `SELECT DISTINCT stream_id FROM policy.events
       WHERE tenant = $1 AND person = $2 AND payload IS NOT NULL AND starts_with(type, $3)`,
      [tenant, person, `${accessRequestDecider.streamType}.`],
    );
    return streams.length;
  }

  private get now(): string {
    return this.clock.now().toISOString();
  }

  private async read(sql: Sql, tenant: string, id: string): Promise<McpAccessRequest> {
    const row = isUuid(id) && (await sql.repository(AccessRequestRow).findOneBy({ tenant, id }));
    if (!row) throw new Fault('not_found', 'There is no such access request.');
    return openRequest(row, await this.store.vault.cipherOf(tenant));
  }

  private async requireTargets(
    sql: Sql,
    { tenant, server, agent_id }: Pick<McpAccessAsk, 'tenant' | 'server' | 'agent_id'>,
  ): Promise<void> {
    const row = (await this.store.rows(sql, [tenant])).get(tenant);
    if (!row) throw noSuchTenant(tenant);
    if (valueAt(row.document, ['mcp_servers', server]) === undefined) {
      throw new Fault('not_found', `There is no MCP server ${JSON.stringify(server)}.`);
    }
    if (agent_id && valueAt(row.document, ['agents', agent_id]) === undefined) {
      throw new Fault('unknown_agent', `There is no agent ${JSON.stringify(agent_id)}.`);
    }
  }
}

function requireMember(actor: Actor, tenant: string): void {
  if (actor.tenant !== tenant) requireTenant(actor, tenant);
}

function requireModest(tools: string[], text: string, ids: string[] = []): void {
  const isLong = (name: string): boolean => Buffer.byteLength(name) > NAME_BYTES_MAX;
  const hasLongName = [...tools, ...ids].some(isLong);
  if (tools.length <= TOOL_COUNT_MAX && !hasLongName && text.length <= TEXT_LENGTH_MAX) return;
  const limits = `${TOOL_COUNT_MAX} tools, ${NAME_BYTES_MAX} bytes a name and ${TEXT_LENGTH_MAX} characters of text`;
  throw new Fault('bad_request', `An access request has at most ${limits}.`);
}

/** Widens a grant that is in force, and keeps what any earlier grant denies. */
function withGrant(document: JsonObject, tenant: string, request: McpAccessRequest): JsonObject {
  const { server, scope, user_id, agent_id } = request;
  const path = ['tenants', tenant, 'mcp_servers', server, `${scope}_grants`, user_id || agent_id];
  const earlier = valueAt(document, path);
  const { tool_allow, enabled, ...kept } = isJsonObject(earlier) ? earlier : {};
  const isInForce = earlier !== undefined && enabled !== false;
  const allowsAll = request.tool_allow.length === 0 || (isInForce && !Array.isArray(tool_allow));
  const before: unknown[] = isInForce && Array.isArray(tool_allow) ? tool_allow : [];
  const grant = allowsAll
    ? kept
    : { ...kept, tool_allow: [...new Set([...before, ...request.tool_allow])] };
  return withValue(document, path, grant);
}
