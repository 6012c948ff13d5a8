import { denyGroupsFor, teamOf, type Snapshot } from '#config';
import type { Caller, JsonObject, ToolSpec } from '#contracts';
import {
  callItAlone,
  classifyCommand,
  judgeApproval,
  judgeCommands,
  judgeInvocation,
  judgeTemplate,
  readCommandLine,
  registeredBinary,
  type Command,
  type GuardSettings,
  type Judgement,
} from '#shell-guard';
import { locateWorkspace } from '#workspace';
import { enabledClis, judgeCliArguments, judgeGrant, policiesAround } from './cli-access.ts';
import { customToolOf, renderCustomTool } from './custom-tools.ts';

export interface ShellCall {
  tool: Pick<ToolSpec, 'name' | 'source'>;
  args: JsonObject;
  caller: Caller;
  snapshot: Snapshot;
  /** The command is written to a shell that is running, which has no credential to give. */
  isInput?: boolean;
}

export interface ShellStep extends Judgement {
  step: 'shell_guard' | 'exec_approval' | 'secure_cli';
}

const stepOf = (step: ShellStep['step'], { verdict, reason }: Judgement): ShellStep => ({
  step,
  verdict,
  reason,
});

const denial = (step: ShellStep['step'], reason: string): ShellStep[] => [
  { step, verdict: 'deny', reason },
];

const cliNames = (snapshot: Snapshot): string[] =>
  enabledClis(snapshot).map(({ binary_name }) => binary_name);

function guardSettings({ caller, snapshot }: ShellCall): GuardSettings {
  const { agent_id: agentId, user_id: userId } = caller.context;
  // The volume may well be mounted under /var or /root. Its folders have unguessable names.
  const isOwnPath = (path: string): boolean => {
    const teamName = teamOf(snapshot, agentId)?.name;
    const owner = { tenant: caller.tenant, agentId, userId, teamName };
    const { folder, team_folder } = locateWorkspace(snapshot.naming_key, owner);
    return [folder, team_folder].some((own) => own !== '' && `${path}/`.includes(`/${own}/`));
  };
  return { denyGroups: denyGroupsFor(snapshot, agentId), isOwnPath };
}

/** Every level that sets a mode is asked, so a lower one can only tighten it. */
function approvalSteps(commands: Command[], { caller, snapshot }: ShellCall): ShellStep[] {
  return policiesAround(snapshot, caller.context.agent_id).flatMap(({ exec_approval }) =>
    exec_approval ? stepOf('exec_approval', judgeApproval(commands, exec_approval)) : [],
  );
}

/** Local git needs no grant, but its deny lists hold wherever it stands. */
function localCliSteps(commands: Command[], { caller, snapshot }: ShellCall): ShellStep[] {
  const judgements = enabledClis(snapshot).flatMap((cli) =>
    commands
      .filter(({ program }) => program === cli.binary_name.toLowerCase())
      .map(({ args }) => judgeCliArguments(cli, args, snapshot, caller.context.agent_id)),
  );
  const refused = judgements.find(({ verdict }) => verdict === 'deny');
  return refused ? [stepOf('secure_cli', refused)] : [];
}

function judgeCredentialed(binary: string, args: string[], call: ShellCall): ShellStep[] {
  const { snapshot, caller } = call;
  const agentId = caller.context.agent_id;
  const cli = enabledClis(snapshot).find(({ binary_name }) => binary_name === binary);
  if (!cli) return denial('secure_cli', `${binary} is not registered.`);
  const grant = judgeGrant(cli, agentId);
  if (grant.verdict === 'deny') return [stepOf('secure_cli', grant)];
  const guard = judgeInvocation(binary, args, guardSettings(call));
  return [
    stepOf('secure_cli', judgeCliArguments(cli, args, snapshot, agentId)),
    stepOf('shell_guard', guard),
    ...approvalSteps(guard.commands, call),
  ];
}

function judgeExec(call: ShellCall): ShellStep[] {
  const { command } = call.args;
  if (typeof command !== 'string') return denial('shell_guard', 'The command must be text.');
  const commands = readCommandLine(command);
  const use = classifyCommand(command, cliNames(call.snapshot), commands);
  if (use.kind === 'refused') return denial('secure_cli', use.reason);
  if (use.kind === 'credentialed' && call.isInput)
    return denial('secure_cli', callItAlone(use.binary));
  if (use.kind === 'credentialed') return judgeCredentialed(use.binary, use.args, call);
  return [
    stepOf('shell_guard', judgeCommands(commands, guardSettings(call))),
    ...localCliSteps(commands, call),
    ...approvalSteps(commands, call),
  ];
}

function judgeCustomTool(call: ShellCall): ShellStep[] {
  const { tool, args, caller, snapshot } = call;
  const definition = customToolOf(snapshot, caller.context.agent_id, tool.name);
  if (!definition) return denial('shell_guard', `This agent has no custom tool ${tool.name}.`);
  const rendered = renderCustomTool(definition, args);
  if (!rendered.ok) return denial('shell_guard', rendered.error.message);

  const guard = judgeTemplate(rendered.value, guardSettings(call));
  const added = guard.added.filter(({ program, hazard }) => program !== '' || hazard);
  const [binary] = added.flatMap((command) => registeredBinary(command, cliNames(snapshot)) ?? []);
  if (binary !== undefined) return denial('secure_cli', callItAlone(binary));
  return [
    stepOf('shell_guard', guard),
    ...localCliSteps(added, call),
    ...(added.length > 0 ? approvalSteps(added, call) : []),
  ];
}

/** The steps that judge a call which starts a process. The strictest of them decides. */
export function judgeShell(call: ShellCall): ShellStep[] {
  const { name, source } = call.tool;
  if (source === 'custom') return judgeCustomTool(call);
  return source === 'builtin' && name === 'exec' ? judgeExec(call) : [];
}
