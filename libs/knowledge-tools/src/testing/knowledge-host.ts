import { Clock, pause } from '#concurrency';
import { makeSnapshot, type Snapshot } from '#config';
import { Database, migrate } from '#event-store';
import { filePack } from '#file-tools';
import { Scrubber } from '#scrubber';
import { startServers } from '#testing';
import { bindPack } from '#tool-kit';

import { depsWith } from '../../../file-tools/src/testing/deps.ts';
import { toolCaller } from '../../../file-tools/src/testing/tool-caller.ts';
import { type Embed, Knowledge, knowledgePack, knowledgeSchema } from '../index.ts';

export type KnowledgeHost = Awaited<ReturnType<typeof startKnowledge>>;

/** Two replicas of the file and knowledge tools on one real database and volume. */
export async function startKnowledge({ withPgvector = false } = {}) {
  const servers = await startServers();
  const settings = { url: servers.databaseUrl, poolSize: 10, preparedStatements: true };
  const superuser = await Database.open({ ...settings, url: servers.superuserUrl });
  await superuser.query(
    `${withPgvector ? 'CREATE EXTENSION IF NOT' : 'DROP EXTENSION IF'} EXISTS vector`,
  );
  await superuser.close();
  await migrate(settings, knowledgeSchema);
  const database = await Database.open(settings, [knowledgeSchema]);

  const volume = `${servers.folder}/workspaces`;
  const scrubber = new Scrubber();
  const snapshots = new Map<string, Snapshot>();
  const providers = new Map<string, Embed>();
  const replicas = [0, 1].map(() => {
    const knowledge = new Knowledge({
      database,
      volumeRoot: volume,
      clock: new Clock(),
      embed: async (request) => providers.get(request.tenant)?.(request),
      snapshotOf: (tenant) => snapshots.get(tenant)!,
      scrubberOf: () => scrubber,
    });
    knowledge.embedder.start();
    const fileDeps = { ...depsWith(scrubber), virtualFiles: knowledge.files };
    return {
      knowledge,
      runners: [bindPack(filePack, fileDeps), bindPack(knowledgePack, knowledge)],
    };
  });

  /** A tenant of its own for each test. */
  function tenant(config: object = { agents: { coder: {} } }, embed?: Embed) {
    const name = `tenant${snapshots.size}`;
    const configure = (next: object) => {
      const revision = (snapshots.get(name)?.revision ?? 0) + 1;
      snapshots.set(name, { ...makeSnapshot({ config: next }), tenant: name, revision });
      return snapshots.get(name)!;
    };
    configure(config);
    if (embed) providers.set(name, embed);
    const as = (agentId = 'coder', userId = 'u1', replica = 0) => {
      const snapshot = snapshots.get(name)!;
      const caller = toolCaller(replicas[replica]!.runners, { volume, snapshot, agentId, userId });
      return {
        ...caller,
        reader: { snapshot, context: { agent_id: agentId, user_id: userId } },
        write: (path: string, content: string) => caller.call('write_file', { path, content }),
        read: (path: string) => caller.text('read_file', { path }),
        async search(tool: string, args: Record<string, unknown>) {
          const output = await caller.call(tool, args);
          if (output.error) throw new Error(output.error.message);
          return output.structured;
        },
      };
    };
    return { name, as, configure, snapshot: snapshots.get(name)! };
  }

  async function embedded(name: string) {
    const due = 'SELECT FROM knowledge.scopes WHERE tenant = $1 AND embed_due_at IS NOT NULL';
    while ((await database.query(due, [name])).length > 0) await pause(20);
  }

  async function stop() {
    await Promise.all(replicas.map(({ knowledge }) => knowledge.embedder.stop()));
    await database.close();
    await servers.stop();
  }

  return { database, knowledge: replicas[0]!.knowledge, tenant, embedded, stop };
}
