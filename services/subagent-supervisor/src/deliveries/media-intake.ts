import type { TaskAttachment, Media, MediaOffer } from '#contracts';
import type { Database } from '#event-store';
import { originalOf } from '#workspace';
import type { FileCopier } from '../files/file-copier.ts';
import { keepFile } from '../files/media.ts';
import type { RunQueue } from '../runs/run-queue.ts';
import type { DeliveryQueue } from './delivery-queue.ts';

/** Takes the files that tools in other services have made, or attached to tasks. */
export class MediaIntake {
  constructor(
    private readonly deliveries: DeliveryQueue,
    private readonly runs: RunQueue,
    private readonly files: FileCopier,
    private readonly database: Database,
  ) {}

  async take({
    tenant,
    record_id: key,
    context,
    media: offered,
    deliver,
  }: MediaOffer): Promise<void> {
    const workspace = await this.files.workspaceOf(tenant, context);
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
    const media = await Promise.all(offered.map((file) => keepFile(workspace, file)));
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
    return keepFile(await this.files.workspaceOf(tenant, context), path, { isAttachment: true });
  }
}
