import type { Bus } from '#bus';
import { retryUntil } from '#concurrency';
import { messageOf, Supervisor } from '#contracts';
import type { Invocation, ToolOutput } from '#tool-kit';
import { originalOf } from '#workspace';
import { isOutOfReach } from './run-identities.ts';

const SUPERVISOR_RETURN_MS_MAX = 3_000;

/** Hands the files that a tool made to the supervisor, before the call's outcome is committed. */
export class MediaForwarder {
  constructor(private readonly bus: Bus) {}

  forward(output: ToolOutput, invocation: Invocation): ToolOutput | Promise<ToolOutput> {
    if (!output.media?.length || output.error) return output;
    const { channel, chat_id, run_id } = invocation.caller.context;
    const deliver = output.deliver === true && (channel !== '' || chat_id !== '');
    return deliver || run_id ? this.offer(output, invocation, deliver) : output;
  }

  /** The tool has done its work, so a failure here is added to its output and does not replace it. */
  private async offer(
    output: ToolOutput,
    { recordId, caller }: Invocation,
    deliver: boolean,
  ): Promise<ToolOutput> {
    const { tenant, context } = caller;
    const offer = { tenant, record_id: recordId, context, media: output.media, deliver };
    // The chat gets the copy that a tool has kept. The caller hears of the file itself.
    const files = output.media?.map((file) => ({ ...file, path: originalOf(file.path) }));
    const shown = deliver ? { ...output, media: files } : output;
    const giveUpAtMs = performance.now() + SUPERVISOR_RETURN_MS_MAX;
    try {
      await retryUntil(
        () => this.bus.request(Supervisor.offerMedia, offer),
        (error) => !isOutOfReach(error) || performance.now() > giveUpAtMs,
      );
      return shown;
    } catch (error) {
      const advice = deliver
        ? 'The file was not sent to the chat. Try send_file later.'
        : 'To pass the file on, write MEDIA:<path> in your answer.';
      return { ...shown, forLlm: `${output.forLlm}\n${advice} (${messageOf(error)})` };
    }
  }
}
