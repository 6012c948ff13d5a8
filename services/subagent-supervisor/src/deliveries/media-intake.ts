import {
  type CopyIds,
  Fault,
  type Media,
  type MediaOffer,
  type NamedCopy,
  type TaskAttachment,
} from '#contracts';
import type { Database } from '#event-store';
import { originalOf, TEAM_FOLDER } from '#workspace';
import type { Workspaces } from '../files/workspaces.ts';
import type { RunQueue } from '../runs/run-queue.ts';
import type { DeliveryQueue } from './delivery-queue.ts';

/** Takes the files that tools in other services have made, or attached to tasks. */
export class MediaIntake {
  constructor(
    private readonly deliveries: DeliveryQueue,
    private readonly runs: RunQueue,
    private readonly workspaces: Workspaces,
    private readonly database: Database,
  ) {}

  async take({
    tenant,
    record_id: key,
    context,
    media: offered,
    deliver,
  }: MediaOffer): Promise<void> {
    const workspace = this.workspaces.of(tenant, context);
    const files = await Promise.all(
      offered.map(async (file) => ({
        ...file,
        path: originalOf(await workspace.resolve(file.path)),
      })),
    );
    const run = await this.runs.find(this.database, tenant, context.run_id);
    if (run && run.order.kind !== 'turn') {
      await this.runs.applyAlone(run, { type: 'note_files', files });
    }
    if (!deliver) return;
    const media = await Promise.all(offered.map((file) => workspace.keep(file)));
    const order = {
      key,
      context,
      channel: context.channel,
      chatId: context.chat_id,
      text: '',
      media,
    };
    await this.deliveries.transact(tenant, (tx) => this.deliveries.enqueue(tx, tenant, order));
  }

  async keepAttachment({ tenant, context, path }: TaskAttachment): Promise<Media> {
    const workspace = this.workspaces.of(tenant, context);
    if (await workspace.isFile(path)) return workspace.keep(path, { is_attachment: true });
    const advice = `Only files in ${TEAM_FOLDER}/ are shared with the team: write it there first.`;
    throw new Fault('tool_failed', `There is no file ${path}. ${advice}`);
  }

  findCopies({ tenant, ids }: CopyIds): Promise<NamedCopy[]> {
    return this.database.query<NamedCopy>(
      `SELECT id, bool_or(is_open) AS is_open, max(at_ms) AS at_ms FROM (
         SELECT unnest(copies) AS id, is_open, heard_at_ms AS at_ms FROM supervisor.runs
         WHERE tenant = $1 AND copies && $2
         UNION ALL
         SELECT unnest(copies), is_open, ready_at_ms FROM supervisor.deliveries
         WHERE tenant = $1 AND copies && $2
       ) AS named WHERE id = ANY($2) GROUP BY id`,
      [tenant, ids],
    );
  }
}
