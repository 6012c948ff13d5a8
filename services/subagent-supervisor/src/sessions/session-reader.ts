import type { Clock } from '#concurrency';
import type { ConfigCache } from '#config-cache';
import { type Caller, Fault } from '#contracts';
import type { Database } from '#event-store';
import { ownerOf } from './scope.ts';
import { type SessionDetails, sessionIdOf } from './session-store.ts';
import type { Entry } from './transcript.ts';

interface Row {
  id: string;
  details: string;
  message_count: number;
  input_tokens: number;
  output_tokens: number;
  compactions: number;
  updated_at: Date;
}

export type Session = Omit<Row, 'details'> & SessionDetails;

interface Filter {
  key?: string;
  label?: string;
  activeMinutes?: number;
  limit?: number;
}

export const noSuchSession = (): Fault =>
  new Fault('tool_failed', 'You have no such session. sessions_list shows those that you have.');

/** Reads sessions for a caller. Every query is confined to its agent, and its user or group. */
export class SessionReader {
  constructor(
    private readonly database: Database,
    private readonly config: ConfigCache,
    private readonly clock: Clock,
  ) {}

  /** The most recently active come first. */
  async list({ tenant, context }: Caller, filter: Filter): Promise<Session[]> {
    const { key, label, activeMinutes = Infinity, limit = 1 } = filter;
    const cipher = await this.config.cipherOf(tenant);
    const rows = await this.database.query<Row>(
      `SELECT id, details, message_count, input_tokens, output_tokens, compactions, updated_at
       FROM supervisor.sessions
       WHERE tenant = $1 AND agent_id = $2 AND owner = $3 AND details IS NOT NULL
         AND ($4::text IS NULL OR id = $4) AND ($5::text IS NULL OR label = $5) AND updated_at >= $6
       ORDER BY updated_at DESC, id LIMIT $7`,
      [
        tenant,
        context.agent_id,
        ownerOf(cipher, context),
        key === undefined ? null : sessionIdOf(cipher, { ...context, session_key: key }),
        label === undefined ? null : cipher.digest('label', label),
        new Date(Math.max(this.clock.now().getTime() - activeMinutes * 60_000, 0)),
        limit,
      ],
    );
    return rows.map(({ details, ...row }) => {
      const opened: SessionDetails = JSON.parse(cipher.open(details, row.id));
      return { ...row, ...opened };
    });
  }

  /** The newest messages, oldest first. */
  async history(caller: Caller, key: string, limit: number, withTools: boolean): Promise<Entry[]> {
    const [session] = await this.list(caller, { key });
    if (!session && key === caller.context.session_key) return [];
    if (!session) throw noSuchSession();
    const cipher = await this.config.cipherOf(caller.tenant);
    const rows = await this.database.query<Entry>(
      `SELECT role, content FROM supervisor.session_messages
       WHERE tenant = $1 AND session_id = $2 AND ($3 OR role <> 'tool')
       ORDER BY position DESC LIMIT $4`,
      [caller.tenant, session.id, withTools, limit],
    );
    return rows
      .map(({ role, content }) => ({ role, content: cipher.open(content, session.id) }))
      .reverse();
  }
}
