import type { McpAccessRequest } from '#contracts';
import type { Cipher, Migration, Projection } from '#event-store';
import { accessRequestDecider } from './access-request.decider.ts';
import { AccessRequestRow } from './access-request.entity.ts';

export const accessRequestsMigration: Migration = {
  name: 'McpAccessRequests',
  at: '2026-12-25T07:20:00Z',
  sql: `
    CREATE TABLE policy.mcp_access_requests (
      tenant text NOT NULL,
      id text COLLATE "C" NOT NULL,
      status text NOT NULL,
      -- A keyed digest of who asks for what, by which a repeated request is known.
      wish text NOT NULL,
      sealed text NOT NULL,
      PRIMARY KEY (tenant, id)
    );
    CREATE INDEX ON policy.mcp_access_requests (tenant, status, id);`,
};

type Wish = Pick<McpAccessRequest, 'server' | 'user_id' | 'agent_id' | 'tool_allow'>;

export const wishOf = ({ server, user_id, agent_id, tool_allow }: Wish, cipher: Cipher): string =>
  cipher.digest('mcp access', JSON.stringify([server, user_id, agent_id, tool_allow.toSorted()]));

export const openRequest = (row: AccessRequestRow, cipher: Cipher): McpAccessRequest =>
  JSON.parse(cipher.open(row.sealed, row.id)) as McpAccessRequest;

export const accessRequestProjection: Projection<McpAccessRequest | undefined> = {
  decider: accessRequestDecider,
  tables: ['policy.mcp_access_requests'],
  async save(tx, { tenant, id }, request, cipher) {
    if (!request) return;
    const sealed = cipher.seal(JSON.stringify({ ...request, id }), id);
    const row = { tenant, id, status: request.status, wish: wishOf(request, cipher), sealed };
    await tx.repository(AccessRequestRow).upsert(row, ['tenant', 'id']);
  },
};
