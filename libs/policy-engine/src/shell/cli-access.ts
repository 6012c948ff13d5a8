import type { SecureCliConfig, Snapshot, ToolPolicy } from '#config';
import type { ToolSpec } from '#contracts';
import { deniedArguments, presetFor, workspaceCodeFor, type Judgement } from '#shell-guard';
import { levelsOf } from '../levels.ts';

type Terms = Pick<SecureCliConfig, 'deny_args' | 'deny_verbose' | 'tips'>;

export const enabledClis = ({ config }: Snapshot): SecureCliConfig[] =>
  config.secure_cli.filter(({ enabled }) => enabled);

export const policiesAround = (snapshot: Snapshot, agentId: string): ToolPolicy[] =>
  levelsOf(snapshot, agentId).map(({ policy }) => policy);

/** The terms on which an agent may use a CLI, if it may. A grant's own replace the CLI's. */
function termsFor(cli: SecureCliConfig, agentId: string): Terms | undefined {
  const grant = cli.grants.find(({ agent_id, enabled }) => enabled && agent_id === agentId);
  if (!grant) return cli.is_global ? cli : undefined;
  return {
    deny_args: grant.deny_args ?? cli.deny_args,
    deny_verbose: grant.deny_verbose ?? cli.deny_verbose,
    tips: grant.tips ?? cli.tips,
  };
}

export function judgeGrant(cli: SecureCliConfig, agentId: string): Judgement {
  if (termsFor(cli, agentId)) return { verdict: 'allow', reason: '' };
  const reason =
    `${cli.binary_name} is a credentialed CLI, and the agent ${agentId} has no grant for it. ` +
    `Ask an administrator to add one under secure_cli.`;
  return { verdict: 'deny', reason };
}

export function judgeCliArguments(
  cli: SecureCliConfig,
  args: readonly string[],
  snapshot: Snapshot,
  agentId: string,
): Judgement {
  const { deny_args = [], deny_verbose = [] } = termsFor(cli, agentId) ?? cli;
  const reason = deniedArguments(cli.binary_name, args, {
    preset: presetFor(cli),
    denyArgs: deny_args,
    denyVerbose: deny_verbose,
    keywordRules: policiesAround(snapshot, agentId).flatMap(
      (policy) => policy.command_keyword_allowlist,
    ),
  });
  if (reason !== undefined) return { verdict: 'deny', reason };
  if (workspaceCodeFor(cli, args) !== 'ask') return { verdict: 'allow', reason: '' };
  const risk = `${cli.binary_name} can run the workspace's code here, which would get its credential and the network. It will not run if a file changes first.`;
  return { verdict: 'ask', reason: risk };
}

/** A tool as it is listed: the description of `exec` tells of the CLIs that the agent may use. */
export function withCliTips(tool: ToolSpec, snapshot: Snapshot, agentId: string): ToolSpec {
  if (tool.name !== 'exec') return tool;
  const lines = enabledClis(snapshot).flatMap((cli) => {
    const terms = termsFor(cli, agentId);
    if (!terms) return [];
    const notes = [cli.description, terms.tips ?? presetFor(cli)?.tips].filter(Boolean);
    return notes.length > 0 ? `- ${cli.binary_name}: ${notes.join(' ')}` : `- ${cli.binary_name}`;
  });
  if (lines.length === 0) return tool;
  const heading =
    'These CLIs come with credentials. Call each alone, with no pipes, redirections or wrappers:';
  return { ...tool, description: [tool.description, '', heading, ...lines].join('\n') };
}
