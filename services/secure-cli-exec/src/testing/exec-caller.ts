import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { v7 as newRecordId } from 'uuid';
import { Clock, planeTime } from '#concurrency';
import { makeSnapshot, type SandboxConfig, userCredentialSchema } from '#config';
import type { ConfigCache } from '#config-cache';
import type { Caller, JsonObject } from '#contracts';
import { Scrubber } from '#scrubber';
import { ServiceSettings } from '#service';
import { bindPack, joinParts, runInvocation, workspaceOf } from '#tool-kit';
import { CliRunner } from '../credentialed/cli-runner.ts';
import { execPack } from '../exec.pack.ts';
import { LastingSandboxes } from '../lasting/lasting-sandboxes.ts';
import { routed } from '../lasting/routed-runner.ts';
import { RunningCommands } from '../open-files/running-commands.ts';
import { CommandRunner } from '../running/command-runner.ts';
import { Sandboxes } from '../running/sandboxes.ts';

export type ExecCaller = ReturnType<typeof execCaller>;

export interface CallerOptions {
  sandbox?: Partial<SandboxConfig>;
  /** The one registered CLI, open to every agent. */
  cli?: { binary_name: string } & JsonObject;
  /** The user's credentials for it. */
  credentials?: JsonObject[];
  dockerSocket?: string;
}

/** Calls `exec` as its host does, with real sandboxes and the configuration held in memory. */
export function execCaller({ sandbox, cli, credentials = [], dockerSocket }: CallerOptions) {
  const volume = mkdtempSync(join(tmpdir(), 'exec-test-'));
  const secure_cli = cli ? [{ ...cli, is_global: true }] : [];
  const network = { allow_private: ['127.0.0.0/8'] };
  const snapshot = makeSnapshot({
    config: { agents: { coder: { sandbox } }, secure_cli, network },
  });
  const user = credentials.map((credential) => userCredentialSchema.parse(credential));
  const config = {
    credentials: async () => ({ values: {}, user }),
  } as unknown as ConfigCache;
  const settings = new ServiceSettings({
    TOOLPLANE_WORKSPACE_ROOT: volume,
    TOOLPLANE_DOCKER_SOCKET: dockerSocket,
  });
  const sandboxes = new Sandboxes(settings);
  const lasting = new LastingSandboxes('replica', config, new Clock());
  const commands = new CommandRunner(
    sandboxes,
    lasting,
    config,
    settings,
    new RunningCommands('replica'),
  );
  const runner = routed(
    lasting,
    bindPack(execPack, {
      commands,
      clis: new CliRunner(commands, config, settings),
      sandboxes: lasting,
    }),
  );
  const caller = {
    tenant: snapshot.tenant,
    context: { agent_id: 'coder', user_id: 'u1' },
  } as Caller;
  const { root } = workspaceOf(volume, snapshot, 'coder', 'u1');

  async function exec(command: string, working_dir?: string) {
    const injections: JsonObject[] = [];
    const contacts: JsonObject[] = [];
    const values: string[] = [];
    const reporter = {
      signal: new AbortController().signal,
      progress() {},
      scrub: (value: string) => void values.push(value),
      audit: async (type: string, data: JsonObject) =>
        void (type === 'sandbox.network' ? contacts : injections).push(data),
    };
    const tool = { name: 'exec', source: 'builtin' } as const;
    const args = { command, working_dir };
    const recordId = newRecordId({ msecs: planeTime.nowMs() + 1 });
    const invocation = { recordId, tool, args, caller, snapshot, deadlineMs: Infinity };
    const output = await runInvocation([runner], volume, invocation, reporter);
    return { ...joinParts(output, new Scrubber(values)), injections, contacts };
  }

  return {
    root,
    exec,
    /** For a command that must succeed. */
    async run(command: string, workingDirectory?: string) {
      const output = await exec(command, workingDirectory);
      if (output.error) throw new Error(`${command}\n${output.forLlm}`);
      return output;
    },
    read: (path: string) => readFileSync(join(root, path), 'utf8'),
    async stop() {
      await lasting.stop();
      rmSync(volume, { recursive: true, force: true });
    },
  };
}
