import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { isContainer } from '#config';
import { Fault, type WriterReply, type WriterRequest } from '#contracts';
import { Checklist, type CommandMark, markCommand, TEAM_FOLDER } from '#workspace';
import { Job, type JobContext } from '../running/job.ts';
import { canWrite, flagsInContainer, flagsOnHost, onlyAppends } from './descriptors.ts';

const SEARCH_TIMEOUT_MS = 8_000;
const RETRY_AFTER_MS = 5_000;

/** Lets the file tools, on any replica, find out whether a command is writing to a file. */
export class RunningCommands {
  private readonly commands = new Map<
    string,
    { job: Job; context: JobContext; isAlone: boolean }
  >();

  constructor(private readonly replica: string) {}

  /** One that `isAlone` starts beside no other of its workspace, and holds every file there. */
  async during<Value>(
    job: Job,
    context: JobContext,
    work: () => Promise<Value>,
    isAlone = false,
  ): Promise<Value> {
    if (job.config.workspace_access !== 'rw') return work();
    const { caller, workspace } = context;
    this.requireRoom(workspace.root, isAlone);
    const id = randomUUID();
    this.commands.set(id, { job, context, isAlone });
    let mark: CommandMark | undefined;
    try {
      mark = await markCommand(workspace, { replica: this.replica, id, isAlone });
      return await (caller.subagent ? new Checklist(workspace).guarding(work) : work());
    } finally {
      this.commands.delete(id);
      // The command has run, and a mark that stays only costs a question.
      await mark?.remove().catch(() => undefined);
    }
  }

  async findWriter({ command_id, path }: WriterRequest): Promise<WriterReply> {
    if (this.commands.get(command_id)?.isAlone) return { writes: true, overwrites: true };
    const writers = (await this.flagsOf(command_id, path)).filter(canWrite);
    return { writes: writers.length > 0, overwrites: !writers.every(onlyAppends) };
  }

  private requireRoom(root: string, isAlone: boolean): void {
    const others = [...this.commands.values()].filter(
      ({ context }) => context.workspace.root === root,
    );
    if (isAlone && others.length > 0) {
      const cause =
        'Other commands could change the files that were approved, so this did not run.';
      throw new Fault(
        'denied',
        `${cause} Stop background processes with the tool process, and call again.`,
      );
    }
    if (others.some((other) => other.isAlone)) {
      const cause = 'An approved command has this workspace to itself, so this did not run.';
      throw new Fault('overloaded', `${cause} Try again once it has ended.`, RETRY_AFTER_MS);
    }
  }

  private async flagsOf(id: string, path: string): Promise<number[]> {
    const command = this.commands.get(id);
    if (!command) return [];
    const { job, context } = command;
    if (isContainer(job.config.backend)) {
      const search = new Job(job.sandbox, job.config, SEARCH_TIMEOUT_MS, context, '');
      return flagsInContainer(search, path);
    }
    const { root, teamRoot } = context.workspace;
    const [first, ...rest] = path.split('/');
    return flagsOnHost(
      first === TEAM_FOLDER && teamRoot ? join(teamRoot, ...rest) : join(root, path),
    );
  }
}
