import {
  isContainer,
  memoryFor,
  PROFILES,
  sandboxFor,
  type Path,
  type Problem,
  type Snapshot,
  type ToolPolicy,
} from '#config';
import { matchesAny } from '#policy-engine';
import { pick } from '../ceilings/limits.ts';
import { levelsIn, policiesOf, toolsOf, type Proposal } from './check.ts';

const CONTAINER_KEYS = [
  'image',
  'scope',
  'timeout_sec',
  'read_only_root',
  'tmpfs_size_mb',
  'user',
  'setup_command',
];
const ADAPTERS = ['git', 'passthrough'];

const idle = (path: Path, why: string): Problem => ({
  path,
  message: `has no effect, since ${why}`,
  warning: true,
});

/** Keys that the schema takes, but that another key, or the lack of one, turns off. */
export function* checkNoEffect(proposal: Proposal): Generator<Problem> {
  const { snapshot, isPlatform } = proposal;
  for (const [path, policy] of policiesOf(snapshot)) {
    yield* inApproval([...path, 'exec_approval', 'allowlist'], policy, proposal);
    yield* inLists(path, policy, proposal);
  }
  for (const [path, level, agentId] of levelsIn(snapshot)) {
    const { chunk_overlap, max_chunk_len } = memoryFor(snapshot, agentId);
    const isSet = (level.memory.chunk_overlap ?? level.memory.max_chunk_len) !== undefined;
    if (isSet && chunk_overlap >= max_chunk_len) {
      const message = `has a chunk_overlap of ${chunk_overlap}, which is not below max_chunk_len`;
      yield { path: [...path, 'memory'], message, warning: true };
    }
  }
  if (isPlatform) return;
  yield* inSandboxes(snapshot);
  yield* inClis(snapshot);
}

function* inApproval(
  path: Path,
  { exec_approval }: ToolPolicy,
  { document }: Proposal,
): Generator<Problem> {
  const { security, ask, allowlist = [] } = exec_approval ?? {};
  if (allowlist.length === 0) return;
  if (security === 'full' && ask === 'off') {
    const advice = 'Set security: allowlist to refuse the others, or ask: on-miss to ask';
    const warning = pick(document, [...path.slice(0, -1), 'security']) !== undefined;
    yield { path, message: `restricts nothing, since every command may run. ${advice}`, warning };
  } else if (security === 'deny') yield idle(path, 'security is deny');
  else if (ask === 'always') yield idle(path, 'ask is always');
  for (const [index, entry] of allowlist.entries()) {
    if (!/^\S+(,|\s$)|^\s/.test(entry)) continue;
    const message = `is ${JSON.stringify(entry)}, which is taken as one command, exactly so`;
    yield { path: [...path, String(index)], message, warning: true };
  }
}

function* inLists(path: Path, policy: ToolPolicy, proposal: Proposal): Generator<Problem> {
  const { platform, config } = proposal.snapshot;
  const { profile, allow = [], also_allow } = policy;
  const forbid = [platform.tools, config.tools, policy].flatMap((level) => level.forbid);
  for (const tool of toolsOf(proposal)) {
    const at = (list: string, entries: string[]): Path | undefined =>
      entries.includes(tool.name) ? [...path, list, String(entries.indexOf(tool.name))] : undefined;
    const [allowed, restored] = [at('allow', allow), at('also_allow', also_allow)];
    if (restored && matchesAny(forbid, tool)) yield idle(restored, `${tool.name} is forbidden`);
    if (allowed && profile && !matchesAny([...PROFILES[profile], ...also_allow], tool)) {
      yield idle(allowed, `the profile ${profile} lacks ${tool.name}. Put it under also_allow`);
    }
  }
}

function* inSandboxes(snapshot: Snapshot): Generator<Problem> {
  const everyone = ['', ...Object.keys(snapshot.config.agents)];
  for (const [path, { sandbox }, agentId] of levelsIn(snapshot)) {
    const backends = (agentId === '' ? everyone : [agentId]).map(
      (id) => sandboxFor(snapshot, id).backend,
    );
    const at = (key: string): Path => [...path, 'sandbox', key];
    for (const key of backends.some(isContainer) ? [] : CONTAINER_KEYS) {
      if (key in sandbox) yield idle(at(key), 'only the docker and kubernetes backends read it');
    }
    if (sandbox.runtime_class && !backends.includes('kubernetes')) {
      yield idle(at('runtime_class'), 'only the kubernetes backend reads it');
    }
    if (sandbox.read_paths?.length && backends.every((backend) => backend === 'kubernetes')) {
      yield idle(at('read_paths'), "a pod has its image's files, and none of the service's");
    }
    if (backends.some((backend) => backend !== 'host')) continue;
    const cause = 'the host backend confines nothing';
    if (sandbox.network_enabled === false) yield idle(at('network_enabled'), cause);
    if (sandbox.allowed_domains?.length) yield idle(at('allowed_domains'), cause);
  }
}

function* inClis(snapshot: Snapshot): Generator<Problem> {
  const { secure_cli } = snapshot.config;
  for (const { binary_name, adapter_name, is_global, grants } of secure_cli) {
    const path = ['secure_cli', binary_name];
    if (adapter_name !== undefined && !ADAPTERS.includes(adapter_name)) {
      const why = `the adapters are ${ADAPTERS.join(' and ')}`;
      yield idle([...path, 'adapter_name'], why);
    }
    for (const { agent_id } of is_global ? grants.filter(({ enabled }) => !enabled) : []) {
      yield idle([...path, 'grants', agent_id], 'is_global lets every agent use the CLI');
    }
  }
  const names = secure_cli.map(({ binary_name }) => binary_name.toLowerCase());
  for (const [path, { command_keyword_allowlist }] of policiesOf(snapshot)) {
    for (const { id, command } of command_keyword_allowlist) {
      if (names.includes(command.toLowerCase())) continue;
      yield idle([...path, 'command_keyword_allowlist', id], `${command} is not under secure_cli`);
    }
  }
}
