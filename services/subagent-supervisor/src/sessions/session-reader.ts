import { IsNull, MoreThanOrEqual, Not } from 'typeorm';
import type { Clock } from '#concurrency';
import type { ConfigCache } from '#config-cache';
import { type Caller, Fault } from '#contracts';
import type { Database } from '#event-store';
import { ownerOf } from './scope.ts';
import { MessageRow, SessionRow } from './session.entity.ts';
import { type SessionDetails, sessionIdOf } from './session-store.ts';
import type { Entry } from './transcript.ts';

const SHOWN = {
  id: true,
  message_count: true,
  input_tokens: true,
  output_tokens: true,
  compactions: true,
  updated_at: true,
} as const;

export type Session = Pick<SessionRow, keyof typeof SHOWN> & SessionDetails;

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
    const since = new Date(Math.max(this.clock.now().getTime() - activeMinutes * 60_000, 0));
    const rows = await this.database.repository(SessionRow).find({
      select: { ...SHOWN, details: true },
      where: {
        tenant,
        agent_id: context.agent_id,
        owner: ownerOf(cipher, context),
        details: Not(IsNull()),
        updated_at: MoreThanOrEqual(since),
        ...(key !== undefined && { id: sessionIdOf(cipher, { ...context, session_key: key }) }),
        ...(label !== undefined && { label: cipher.digest('label', label) }),
      },
      order: { updated_at: 'DESC', id: 'ASC' },
      take: limit,
    });
    return rows.map(({ details, ...row }) => {
      const opened: SessionDetails = JSON.parse(cipher.open(details ?? '', row.id));
      return { ...row, ...opened };
    });
  }

  /** The newest messages, oldest first. */
  async history(caller: Caller, key: string, limit: number, withTools: boolean): Promise<Entry[]> {
    const [session] = await this.list(caller, { key });
    if (!session && key === caller.context.session_key) return [];
    if (!session) throw noSuchSession();
    const cipher = await this.config.cipherOf(caller.tenant);
    const rows = await this.database.repository(MessageRow).find({
      where: {
        tenant: caller.tenant,
        session_id: session.id,
        ...(!withTools && { role: Not('tool') }),
      },
      order: { position: 'DESC' },
      take: limit,
    });
    return rows
      .map(({ role, content }) => ({ role, content: cipher.open(content, session.id) }))
      .reverse();
  }
}
