import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { isContainer } from '#config';
import { Fault, type WriterReply, type WriterRequest } from '#contracts';
import { Checklist, type CommandMark, markCommand, TEAM_FOLDER } from '#workspace';
import { Job, type JobContext } from '../running/job.ts';
import { canWrite, flagsInContainer, flagsOnHost, onlyAppends } from './descriptors.ts';

const SEARCH_TIMEOUT_MS = 8_000;
const RETRY_AFTER_MS = 5_000;

interface Command {
  context: JobContext;
  /** None for a call that has the workspace to itself. */
  job?: Job;
}

/** Lets the file tools, on any replica, find out whether a command is writing to a file. */
export class RunningCommands {
  private readonly commands = new Map<string, Command>();

  constructor(private readonly replica: string) {}

  async during<Value>(job: Job, context: JobContext, work: () => Promise<Value>): Promise<Value> {
    if (job.config.workspace_access !== 'rw') return work();
    if (this.othersOf(context).some((other) => !other.job)) {
      const cause = 'An approved command has this workspace to itself, so this did not run.';
      throw new Fault('overloaded', `${cause} Try again once it has ended.`, RETRY_AFTER_MS);
    }
    const { caller, workspace } = context;
    return this.marked({ job, context }, () =>
      caller.subagent ? new Checklist(workspace).guarding(work) : work(),
    );
  }

  /** Meanwhile only this call's commands run in the workspace, and no file tool changes it. */
  async alone<Value>(context: JobContext, work: () => Promise<Value>): Promise<Value> {
    if (this.othersOf(context).length === 0) return this.marked({ context }, work);
    const cause = 'Other commands could change the files that were approved, so this did not run.';
    const advice = 'Stop background processes with the tool process, and call again.';
    throw new Fault('denied', `${cause} ${advice}`);
  }

  async findWriter({ command_id, path }: WriterRequest): Promise<WriterReply> {
    const { job, context } = this.commands.get(command_id) ?? {};
    if (!job || !context) return { writes: Boolean(context), overwrites: Boolean(context) };
    const writers = (await this.flagsOf(job, context, path)).filter(canWrite);
    return { writes: writers.length > 0, overwrites: !writers.every(onlyAppends) };
  }

  private async marked<Value>(command: Command, work: () => Promise<Value>): Promise<Value> {
    const id = randomUUID();
    this.commands.set(id, command);
    let mark: CommandMark | undefined;
    try {
      const isAlone = !command.job;
      mark = await markCommand(command.context.workspace, { replica: this.replica, id, isAlone });
      return await work();
    } finally {
      this.commands.delete(id);
      // The command has run, and a mark that stays only costs a question.
      await mark?.remove().catch(() => undefined);
    }
  }

  private othersOf(own: JobContext): Command[] {
    return [...this.commands.values()].filter(
      ({ context }) => context !== own && context.workspace.root === own.workspace.root,
    );
  }

  private flagsOf(job: Job, context: JobContext, path: string): Promise<number[]> {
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
