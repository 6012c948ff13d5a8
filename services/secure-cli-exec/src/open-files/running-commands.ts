import { join } from 'node:path';
import type { WriterReply, WriterRequest } from '#contracts';
import { Checklist, markCommand, TEAM_FOLDER } from '#workspace';
import { Job, type JobContext } from '../running/job.ts';
import { canWrite, flagsInContainer, flagsOnHost, onlyAppends } from './descriptors.ts';

const SEARCH_TIMEOUT_MS = 8_000;

/** Lets the file tools, on any replica, find out whether a command is writing to a file. */
export class RunningCommands {
  private readonly commands = new Map<string, { job: Job; context: JobContext }>();

  constructor(private readonly replica: string) {}

  async during<Value>(job: Job, context: JobContext, work: () => Promise<Value>): Promise<Value> {
    if (job.config.workspace_access !== 'rw') return work();
    const mark = await markCommand(context.workspace, this.replica);
    this.commands.set(mark.id, { job, context });
    try {
      const { caller, workspace } = context;
      return await (caller.subagent ? new Checklist(workspace).guarding(work) : work());
    } finally {
      this.commands.delete(mark.id);
      // The command has run, and a mark that stays only costs a question.
      await mark.remove().catch(() => undefined);
    }
  }

  async findWriter({ command_id, path }: WriterRequest): Promise<WriterReply> {
    const writers = (await this.flagsOf(command_id, path)).filter(canWrite);
    return { writes: writers.length > 0, overwrites: !writers.every(onlyAppends) };
  }

  private async flagsOf(id: string, path: string): Promise<number[]> {
    const command = this.commands.get(id);
    if (!command) return [];
    const { job, context } = command;
    if (job.config.backend === 'docker') {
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
