import { createHash } from 'node:crypto';
import { type SecureCliConfig, secretPath, sandboxFor, userCredentialSchema } from '#config';
import type { ConfigCache } from '#config-cache';
import { type JsonObject, refuse, type Result } from '#contracts';
import { ASKED_SECONDS_MAX } from '#policy-engine';
import type { ServiceSettings } from '#service';
import { helpersOf, presetFor, workspaceCodeFor } from '#shell-guard';
import { log } from '#telemetry';
import type { ToolContext, ToolOutput } from '#tool-kit';
import type { CommandRunner } from '../running/command-runner.ts';
import { requireFilesUnchanged } from './changed-files.ts';
import { hostsOf } from './cli-hosts.ts';
import { type CliVariables, variablesOf } from './cli-variables.ts';
import type { CredentialAdapter, Injection } from './credential.adapter.ts';
import { gitAdapter } from './git/git.adapter.ts';
import { passthroughAdapter } from './passthrough.adapter.ts';
import { locateProgram } from './program-locator.ts';

const ADAPTERS = [passthroughAdapter, gitAdapter];
const TIMEOUT_SECONDS = 30;
const INJECTION_EVENT = 'security.system_env_injection';

export interface CliRequest {
  binary: string;
  args: string[];
  workingDirectory?: string;
  askedSeconds?: number;
}

function adapterOf(cli: SecureCliConfig): CredentialAdapter {
  const name = cli.adapter_name ?? presetFor(cli)?.adapter_name;
  return ADAPTERS.find((adapter) => adapter.name === name) ?? passthroughAdapter;
}

/** Names and hashes only. */
function describeInjection(injection: Injection, variables: CliVariables): JsonObject {
  const { credential, environment, secretFiles, argvPrefix } = injection;
  const all = {
    ...variables.environment,
    ...variables.secretFiles,
    ...environment,
    ...secretFiles,
  };
  const scope = credential?.host_scope;
  return {
    credential_source: credential ? 'user' : variables.source,
    env_keys: Object.keys(all).sort(),
    argv_prefix_len: argvPrefix.length - 1,
    host_scope_hash: scope ? createHash('sha256').update(scope).digest('hex').slice(0, 8) : 'none',
  };
}

/** Runs a registered CLI with its credentials, which are fetched anew for every call. */
export class CliRunner {
  constructor(
    private readonly commands: CommandRunner,
    private readonly config: ConfigCache,
    private readonly settings: ServiceSettings,
  ) {}

  async run(request: CliRequest, context: ToolContext<unknown>): Promise<Result<ToolOutput>> {
    const { binary, args, workingDirectory } = request;
    const { snapshot, caller } = context;
    const { agent_id, user_id } = caller.context;
    const cli = snapshot.config.secure_cli.find(({ binary_name }) => binary_name === binary);
    const grant = cli?.grants.find((each) => each.agent_id === agent_id && each.enabled);
    if (!cli || !(grant ?? cli.is_global)) {
      return refuse(
        'denied',
        `This agent has no grant for ${binary}. Ask an administrator for one.`,
      );
    }

    const resource = secretPath('secure_cli', binary);
    const stored = await this.config.credentials(caller.tenant, resource, user_id);
    const userCredentials = stored.user.map((saved) => userCredentialSchema.parse(saved));
    const variables = variablesOf(cli, grant, stored.values, userCredentials);
    const { backend } = sandboxFor(snapshot, agent_id);
    const { program, readPaths } = locateProgram(cli, backend, this.settings.workspaceRoot);
    const adapter = adapterOf(cli);
    const preset = presetFor(cli);
    const workspaceCode = workspaceCodeFor(cli, args);
    const isSealed = workspaceCode === 'never';
    const setSeconds = grant?.timeout_seconds ?? cli.timeout_seconds;
    const seconds =
      request.askedSeconds ?? setSeconds ?? preset?.timeout_seconds ?? TIMEOUT_SECONDS;
    const timeoutMs = Math.min(seconds, setSeconds ?? ASKED_SECONDS_MAX) * 1000;

    const run = (): Promise<Result<ToolOutput>> =>
      this.commands.run({ timeoutMs, workingDirectory }, context, (job, output) =>
        adapter.run({
          binary,
          preset: cli.preset,
          program,
          args,
          userCredentials,
          runPlain: (plain) => job.run({ ...plain, readPaths }),
          async runInjected(injection) {
            for (const value of [...variables.sensitive, ...(injection.scrubValues ?? [])]) {
              context.scrub(value);
            }
            const event = {
              adapter: adapter.name,
              binary,
              ...describeInjection(injection, variables),
            };
            await context.audit(INJECTION_EVENT, { ...event, user_id });
            log.warn(
              { ...event, tenant: caller.tenant, record_id: context.recordId },
              INJECTION_EVENT,
            );
            const environment = {
              ...preset?.defaults,
              ...variables.environment,
              ...injection.environment,
            };
            const reach = {
              cli: binary,
              hosts: hostsOf(cli, variables.environment, variables.secretFiles, injection.hosts),
              joinsAgent: injection.isAnonymous,
            };
            return job.runIsolated(
              {
                argv: [...injection.argvPrefix, ...injection.args],
                environment,
                secretFiles: { ...variables.secretFiles, ...injection.secretFiles },
                output,
                secretFolderVariable: preset?.settings_variable,
                seal: isSealed
                  ? { helpers: [...helpersOf(cli), ...(injection.helpers ?? [])] }
                  : undefined,
                readPaths,
              },
              reach,
            );
          },
        }),
      );
    if (workspaceCode !== 'ask') return run();
    // The call has its approval by now, which is for the files as they were.
    return this.commands.alone(context, () => requireFilesUnchanged(binary, context).then(run));
  }
}
