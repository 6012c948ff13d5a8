import {
  sandboxFor,
  pathKey,
  same,
  type AgentConfig,
  type Path,
  type Problem,
  type SecureCliConfig,
  type Snapshot,
} from '#config';
import { isJsonObject } from '#contracts';
import { choosesCode, isPresetProgram, opensWorkspaceCode } from './cli-reach.ts';

/** Something in a tenant's configuration that only the master may put there. */
interface Reach {
  path: Path;
  what: string;
  /** A list may be shortened. Anything else must stay as it is. */
  value: unknown;
}

type Level = Pick<AgentConfig, 'sandbox' | 'memory' | 'settings'>;

const ADDRESS_KEY = /(^|_)(base_url|api_base|endpoint)$/;

/** What a change adds that reaches beyond the tenant. Both snapshots hold their real secrets. */
export function masterOnlyChanges(before: Snapshot, after: Snapshot): Problem[] {
  const granted = new Map([...reachOf(before)].map(({ path, value }) => [pathKey(path), value]));
  return [...reachOf(after)]
    .filter(({ path, value }) => !isCovered(value, granted.get(pathKey(path))))
    .map(({ path, what }) => ({
      path: ['tenants', after.tenant, ...path],
      message: `needs a master key, since it ${what}`,
    }));
}

function isCovered(value: unknown, granted: unknown): boolean {
  if (!Array.isArray(value)) return same(value, granted);
  return value.every((item) => Array.isArray(granted) && granted.includes(item));
}

function* reachOf(snapshot: Snapshot): Generator<Reach> {
  const { config, platform } = snapshot;
  const hasPods = (id: string): boolean => sandboxFor(snapshot, id).backend === 'kubernetes';
  yield* levelReach([], config, ['', ...Object.keys(config.agents)].some(hasPods));
  for (const [id, agent] of Object.entries(config.agents)) {
    yield* levelReach(['agents', id], agent, hasPods(id));
  }
  if (platform.sandbox.backend === 'kubernetes') {
    yield* waysOutOfPods([], config);
    for (const [id, agent] of Object.entries(config.agents)) {
      yield* waysOutOfPods(['agents', id], agent);
    }
  }

  const ranges = config.network.allow_private;
  yield { path: ['network', 'allow_private'], what: 'opens private addresses', value: ranges };
  yield* addressesIn(['providers'], config.providers);
  for (const cli of config.secure_cli) yield* cliReach(cli);
  for (const [name, { transport, command, args, env, sandbox }] of Object.entries(
    config.mcp_servers,
  )) {
    if (transport !== 'stdio') continue;
    const what = 'starts a program on the host (the stdio transport)';
    yield { path: ['mcp_servers', name], what, value: { command, args, env } };
    // Taking it away is not the master's alone: the server is then confined as usual.
    if (sandbox === undefined) continue;
    yield {
      path: ['mcp_servers', name, 'sandbox'],
      what: 'opens the host to a server',
      value: sandbox,
    };
  }
}

/** A credentialed CLI runs with the network on, so choosing what it runs opens the network. */
function* cliReach(cli: SecureCliConfig): Generator<Reach> {
  const { binary_name, binary_path, preset, adapter_name } = cli;
  const path = ['secure_cli', binary_name];
  if (binary_path !== undefined) {
    const what = 'names a program on the host';
    yield { path: [...path, 'binary_path'], what, value: binary_path };
  }
  if (!isPresetProgram(cli)) {
    const what = "gives the network to a program that is not a preset's, run as that preset";
    yield { path, what, value: { preset, adapter_name } };
  }
  yield {
    path: [...path, 'allowed_domains'],
    what: 'opens the network',
    value: cli.allowed_domains ?? [],
  };
  if (cli.helpers?.length) {
    const what = 'lets more programs start with the network on';
    yield { path: [...path, 'helpers'], what, value: cli.helpers };
  }
  if (opensWorkspaceCode(cli)) {
    const what = "gives the network to the workspace's code";
    yield { path: [...path, 'workspace_code'], what, value: cli.workspace_code };
  }
  yield* variableReach([...path, 'env'], cli.env);
  for (const { agent_id, env } of cli.grants) {
    yield* variableReach([...path, 'grants', agent_id, 'env'], env);
  }
}

function* variableReach(path: Path, env: SecureCliConfig['env']): Generator<Reach> {
  const what = 'chooses code that runs with the network on';
  for (const [name, { value }] of Object.entries(env)) {
    if (choosesCode(name)) yield { path: [...path, name], what, value };
  }
}

function* waysOutOfPods(path: Path, { sandbox: { backend } }: Level): Generator<Reach> {
  if (backend !== 'landlock' && backend !== 'docker') return;
  yield {
    path: [...path, 'sandbox', 'backend'],
    what: 'runs commands outside pods',
    value: backend,
  };
}

function* levelReach(path: Path, level: Level, hasPods: boolean): Generator<Reach> {
  const { backend, network_enabled, allowed_domains = [], read_paths = [], user } = level.sandbox;
  const sandbox = (key: string, what: string, value: unknown): Reach => ({
    path: [...path, 'sandbox', key],
    what,
    value,
  });
  if (backend === 'host') yield sandbox('backend', 'runs commands with no sandbox', backend);
  if (network_enabled) yield sandbox('network_enabled', 'opens the network', network_enabled);
  yield sandbox('allowed_domains', 'opens the network', allowed_domains);
  if (user) yield sandbox('user', "chooses the container's user", user);
  const { image, runtime_class } = level.sandbox;
  if (image && hasPods) yield sandbox('image', 'has the cluster pull an image', image);
  if (runtime_class !== undefined) {
    yield sandbox('runtime_class', "chooses the pod's runtime", runtime_class);
  }
  yield sandbox('read_paths', "opens the host's files", read_paths);

  yield* addressesIn([...path, 'memory'], level.memory);
  yield* addressesIn([...path, 'settings'], level.settings);
}

function* addressesIn(path: Path, section: unknown): Generator<Reach> {
  if (!isJsonObject(section) && !Array.isArray(section)) return;
  for (const [key, value] of Object.entries(section)) {
    if (typeof value === 'string' && ADDRESS_KEY.test(key)) {
      yield { path: [...path, key], what: "sets a provider's address", value };
    }
    yield* addressesIn([...path, key], value);
  }
}
