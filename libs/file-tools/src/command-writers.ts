import type { Bus } from '#bus';
import { pause } from '#concurrency';
import { Container, Fault, isFault, type WriterReply } from '#contracts';
import type { CommandMark } from '#workspace';

import type { FileSpace } from './file-tools-deps.ts';

const WAIT_MS_MAX = 10_000;
const POLL_MS = 400;
const NOBODY: WriterReply = { writes: false, overwrites: false };

export type Change = 'replace' | 'append';

/** Asks the replica that runs a command how that command has a file open. */
export type FindWriter = (command: CommandMark, path: string) => Promise<WriterReply>;

export const findWriterThrough =
  (bus: Bus): FindWriter =>
  async (command, path) => {
    const request = { command_id: command.id, path };
    const ask = (): Promise<WriterReply> =>
      bus.request(Container.findWriter, request, { to: command.replica });
    try {
      // A replica that stops leaves its last question unanswered. The next shows that it has gone.
      return await ask().catch(ask);
    } catch (error) {
      const isGone =
        isFault(error, 'unavailable') && error.message.startsWith('No running service');
      if (!isGone) {
        const doubt = `A running command may be writing to ${path}, and its sandbox did not say.`;
        throw new Fault('unavailable', `${doubt} Nothing was changed. Try again.`);
      }
      // Commands end with the replica that runs them.
      await command.remove();
      return NOBODY;
    }
  };

/**
 * A command keeps writing to the file that it opened, so it loses its output if another takes that
 * file's place. One that keeps a position of its own also writes over what was appended.
 */
export class CommandWriters {
  constructor(
    private readonly findWriter: FindWriter,
    private readonly waitMsMax = WAIT_MS_MAX,
  ) {}

  async requireNone(space: FileSpace, path: string, change: Change): Promise<void> {
    const holder = await this.holderOf(space, path, change);
    if (holder) throw heldBy(holder, path);
  }

  /** Call this before taking the file's lock, which others need meanwhile. */
  async waitForNone(
    space: FileSpace,
    path: string,
    change: Change,
    signal?: AbortSignal,
  ): Promise<void> {
    const endMs = performance.now() + this.waitMsMax;
    for (;;) {
      const holder = await this.holderOf(space, path, change);
      if (!holder) return;
      if (holder.isAlone || performance.now() >= endMs) throw heldBy(holder, path);
      await pause(POLL_MS, signal);
      signal?.throwIfAborted();
    }
  }

  private async holderOf(
    space: FileSpace,
    path: string,
    change: Change,
  ): Promise<CommandMark | undefined> {
    const commands = await space.commandsNear(path);
    const file = commands.length > 0 ? await space.stat(path) : undefined;
    for (const command of commands) {
      if (file?.kind !== 'file' && !command.isAlone) continue;
      const { writes, overwrites } = await this.findWriter(command, file?.path ?? path);
      if (change === 'append' ? overwrites : writes) return command;
    }
    return undefined;
  }
}

const heldBy = ({ isAlone }: CommandMark, path: string): Fault =>
  new Fault(
    'tool_failed',
    isAlone
      ? 'Nothing was changed: an approved command has these files to itself. Try again once it has ended.'
      : `Nothing was changed: a running command is writing to ${path}, and output would be lost. ` +
          'Try again once it has ended, or use another file.',
  );
