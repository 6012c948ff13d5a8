import { type AgentConfig, agentOf, own } from '#config';
import { Fault } from '#contracts';
import type { Sql } from '#event-store';
import { CHECKLIST_FILE } from '#workspace';

import { digestOf, type Reader, storedId } from '../store/scope.ts';
import type { WriteQueue } from '../store/write-queue.ts';

const CONTEXT_FILE_BYTES_MAX = 100 * 1024;
const STANDARD_NAMES = [
  'SOUL.md',
  'IDENTITY.md',
  'AGENTS.md',
  'TOOLS.md',
  'USER.md',
  'BOOTSTRAP.md',
];
const SELF_EVOLVING_NAMES = ['SOUL.md', 'CAPABILITIES.md'];

export interface ContextFile {
  name: string;
  content: string;
  /** Whether it is this user's own, or the same for all of the agent's users. */
  scope: 'user' | 'agent';
}

interface Row {
  name: string;
  is_shared: boolean;
  content: Buffer;
  template_digest: string;
}

const agentFor = ({ snapshot, context }: Reader): AgentConfig | undefined =>
  agentOf(snapshot, context.agent_id);

export const isContextFile = (reader: Reader, path: string): boolean =>
  STANDARD_NAMES.includes(path) ||
  (path.endsWith('.md') &&
    path !== CHECKLIST_FILE &&
    own(agentFor(reader)?.context_files, path) !== undefined);

/** Whose copy a write goes to, if anyone's. */
function writableScope(
  agent: AgentConfig | undefined,
  name: string,
): ContextFile['scope'] | undefined {
  if (agent?.type !== 'predefined' || name === 'USER.md') return 'user';
  return agent.self_evolve && SELF_EVOLVING_NAMES.includes(name) ? 'agent' : undefined;
}

/** The files of an agent's prompt: the configuration's, under what has been written over them. */
export class ContextFileStore {
  constructor(
    private readonly database: Sql,
    private readonly queue: WriteQueue,
  ) {}

  async all(reader: Reader, sql: Sql = this.database): Promise<ContextFile[]> {
    const agent = agentFor(reader);
    const rows = await sql.query<Row>(
      `SELECT name, user_id IS NULL AS is_shared, content, template_digest
       FROM knowledge.context_files
       WHERE tenant = $1 AND agent_id = $2 AND (user_id = $3 OR user_id IS NULL)`,
      [reader.snapshot.tenant, storedId(reader.context.agent_id), storedId(reader.context.user_id)],
    );
    const names = new Set([...STANDARD_NAMES, ...Object.keys(agent?.context_files ?? {})]);
    return [...names].flatMap((name) => choose(agent, name, rows) ?? []);
  }

  async update(
    reader: Reader,
    name: string,
    change: (text: string | undefined) => string | Promise<string>,
  ): Promise<void> {
    const agent = agentFor(reader);
    const scope = writableScope(agent, name);
    if (!scope) {
      throw new Fault(
        'tool_failed',
        `${name} is shared by all users of this predefined agent, so only an administrator can ` +
          'change it (context_files). Keep notes about this user in USER.md.',
      );
    }
    const { agent_id, user_id } = reader.context;
    const key = [
      reader.snapshot.tenant,
      storedId(agent_id),
      scope === 'user' ? storedId(user_id) : null,
      name,
    ];
    await this.queue.transact(reader.snapshot.tenant, key, async (tx) => {
      await tx.lock(`context file ${JSON.stringify(key)}`);
      const before = (await this.all(reader, tx)).find((file) => file.name === name);
      const content = Buffer.from(await change(before?.content));
      if (content.length > CONTEXT_FILE_BYTES_MAX) {
        const limit = `${CONTEXT_FILE_BYTES_MAX} bytes`;
        throw new Fault('too_large', `${name} goes into every prompt and may not pass ${limit}.`);
      }
      await tx.query(
        `INSERT INTO knowledge.context_files (tenant, agent_id, user_id, name, content, template_digest)
         VALUES ($1, $2, $3, $4, $5, $6)
         ON CONFLICT (tenant, agent_id, (user_id IS NULL), coalesce(user_id, ''), name)
         DO UPDATE SET content = excluded.content, template_digest = excluded.template_digest`,
        [...key, content, digestOf(own(agent?.context_files, name) ?? '')],
      );
    });
  }
}

function choose(
  agent: AgentConfig | undefined,
  name: string,
  rows: Row[],
): ContextFile | undefined {
  const template = own(agent?.context_files, name);
  const scope = writableScope(agent, name);
  // What an agent made of its shared file lapses when an administrator changes that file.
  const applies = (row: Row): boolean =>
    row.is_shared
      ? scope === 'agent' && row.template_digest === digestOf(template ?? '')
      : scope === 'user';
  const written = rows.find((row) => row.name === name && applies(row));
  if (written && scope) return { name, content: written.content.toString(), scope };
  return template === undefined ? undefined : { name, content: template, scope: 'agent' };
}
