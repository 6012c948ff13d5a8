import { LessThanOrEqual } from 'typeorm';
import type { Clock } from '#concurrency';
import type { ConfigCache } from '#config-cache';
import type { AppendSessionRequest, CallContext } from '#contracts';
import type { Cipher, Transaction } from '#event-store';
import { outsideRun } from '../runs/lineage.ts';
import { ownerOf, sessionOf } from './scope.ts';
import { MessageRow, SessionRow } from './session.entity.ts';
import { toEntry } from './transcript.ts';

const MESSAGES_KEPT_MAX = 1_000;
const APPEND_IDS_KEPT_MAX = 100;

export interface SessionDetails {
  /** That of the latest turn. */
  context: CallContext;
  label: string;
  model: string;
}

/** A session is one agent's, and one user's or group's: the same key under another is another. */
export const sessionIdOf = (cipher: Cipher, context: CallContext): string =>
  cipher.digest(
    'session id',
    JSON.stringify([context.agent_id, ownerOf(cipher, context), sessionOf(cipher, context)]),
  );

/** Writes transcripts. They are plain tables, and all their text is sealed. */
export class SessionStore {
  constructor(
    private readonly config: ConfigCache,
    private readonly clock: Clock,
  ) {}

  /** Makes the session known and marks it active. Returns its id, with its lock held. */
  async touch(
    tx: Transaction,
    tenant: string,
    context: CallContext,
    { label = '', model = '' } = {},
  ): Promise<string> {
    const cipher = await this.config.cipherOf(tenant);
    const id = sessionIdOf(cipher, context);
    await tx.lock(`session/${tenant}/${id}`);
    const row = await tx
      .repository(SessionRow)
      .findOne({ select: { details: true }, where: { tenant, id } });
    const before: Partial<SessionDetails> = row?.details
      ? JSON.parse(cipher.open(row.details, id))
      : {};
    const details: SessionDetails = {
      context: outsideRun(context),
      label: label || (before.label ?? ''),
      model: model || (before.model ?? ''),
    };
    await tx.query(
      `INSERT INTO supervisor.sessions (tenant, id, agent_id, owner, person, label, details, updated_at)
       VALUES ($1, $2, $3, $4, $5, $6, $7, $8)
       ON CONFLICT (tenant, id) DO UPDATE SET person = $5, label = $6, details = $7, updated_at = $8`,
      [
        tenant,
        id,
        context.agent_id,
        ownerOf(cipher, context),
        cipher.person(context.user_id),
        cipher.digest('label', details.label),
        cipher.seal(JSON.stringify(details), id),
        this.clock.now(),
      ],
    );
    return id;
  }

  /** Returns how many messages the session has had. */
  async append(tx: Transaction, tenant: string, request: AppendSessionRequest): Promise<number> {
    const { context, messages, usage, append_id } = request;
    const entries = messages.map(toEntry);
    const cipher = await this.config.cipherOf(tenant);
    const id = await this.touch(tx, tenant, context, request);
    const marks = append_id ? [cipher.digest('append', append_id)] : [];
    const [added] = await tx.query<{ count: number }>(
      `UPDATE supervisor.sessions
       SET message_count = message_count + $3, input_tokens = input_tokens + $4,
           output_tokens = output_tokens + $5, compactions = compactions + $6,
           append_ids = ($7::text[] || append_ids)[1:${APPEND_IDS_KEPT_MAX}]
       WHERE tenant = $1 AND id = $2 AND NOT append_ids && $7 RETURNING message_count AS count`,
      [
        tenant,
        id,
        entries.length,
        usage.input_tokens,
        usage.output_tokens,
        usage.compactions,
        marks,
      ],
    );
    if (!added)
      return (await tx.repository(SessionRow).findOneBy({ tenant, id }))?.message_count ?? 0;
    await tx.query(
      `INSERT INTO supervisor.session_messages (tenant, session_id, position, person, role, content)
       SELECT $1, $2, $3 + place, $4, role, content
       FROM unnest($5::text[], $6::text[]) WITH ORDINALITY AS message(role, content, place)`,
      [
        tenant,
        id,
        added.count - entries.length,
        cipher.person(context.user_id),
        entries.map(({ role }) => role),
        entries.map(({ content }) => cipher.seal(content, id)),
      ],
    );
    if (added.count > MESSAGES_KEPT_MAX) {
      const position = LessThanOrEqual(added.count - MESSAGES_KEPT_MAX);
      await tx.repository(MessageRow).delete({ tenant, session_id: id, position });
    }
    return added.count;
  }

  /** A group's session keeps what the others said, and is listed again at its next turn. */
  async erase(
    tx: Transaction,
    tenant: string,
    userId: string,
  ): Promise<{ messages: number; sessions: number }> {
    const person = (await this.config.cipherOf(tenant)).person(userId);
    const messages = await tx.repository(MessageRow).delete({ tenant, person });
    const sessions = await tx.query(
      `DELETE FROM supervisor.sessions WHERE tenant = $1 AND person = $2 AND NOT EXISTS (
         SELECT FROM supervisor.session_messages WHERE tenant = $1 AND session_id = sessions.id)
       RETURNING 1`,
      [tenant, person],
    );
    await tx
      .repository(SessionRow)
      .update({ tenant, person }, { details: null, person: '', label: '' });
    return { messages: messages.affected ?? 0, sessions: sessions.length };
  }
}
