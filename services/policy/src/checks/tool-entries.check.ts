import { mcpPrefixOf, suggest, treeOf, walk, type Problem } from '#config';
import { CAPABILITIES } from '#contracts';
import { fits } from '#policy-engine';
import { policiesOf, type Proposal } from './check.ts';

/** Valid whether or not they have members at the moment. */
const STANDING_GROUPS = [
  'fs',
  'runtime',
  'web',
  'memory',
  'sessions',
  'knowledge',
  'automation',
  'messaging',
  'team',
  'builtin',
  'goclaw',
  'mcp',
  'custom',
];

type Finding = Omit<Problem, 'path'>;

export function* checkToolEntries(proposal: Proposal): Generator<Problem> {
  const { snapshot, document, isPlatform } = proposal;
  const judge = entryJudge(proposal);
  const file = isPlatform ? document : { tenants: { [snapshot.tenant]: document } };
  for (const [path, { value, node }] of walk(treeOf(file))) {
    const finding = node.tool_entry && judge(String(value));
    if (finding) yield { path: path.slice(isPlatform ? 0 : 2), ...finding };
  }
  yield* overruledDenials(proposal);
}

function entryJudge(proposal: Proposal): (entry: string) => Finding | undefined {
  const { snapshot, builtinTools, isPlatform } = proposal;
  const { mcp_servers, custom_tools } = snapshot.config;
  const groups = new Set([
    ...STANDING_GROUPS,
    ...builtinTools.flatMap((tool) => tool.groups),
    ...Object.keys(mcp_servers).map((name) => `mcp:${name}`),
  ]);
  const classes = [
    ...[...groups].map((group) => `group:${group}`),
    ...CAPABILITIES.map((capability) => `capability:${capability}`),
  ];
  const names = [
    ...builtinTools.flatMap(({ name, aliases = [] }) => [name, ...aliases]),
    ...custom_tools.map(({ name }) => name),
  ];

  const prefixes = Object.entries(mcp_servers).map(([name, it]) => `${mcpPrefixOf(name, it)}__`);
  const mayBeKnown = (entry: string): boolean => {
    const [head = '', tail] = entry.split('*');
    if (isPlatform && head.startsWith('mcp_')) return true;
    if (prefixes.some((prefix) => head.startsWith(prefix))) return true;
    if (tail === undefined) return false;
    if (['mcp_', ...prefixes].some((prefix) => prefix.startsWith(head))) return true;
    return names.some((name) => fits(entry, name));
  };

  return (entry) => {
    if (classes.includes(entry) || names.includes(entry)) return undefined;
    if (isPlatform && entry.startsWith('group:mcp:')) return undefined;
    const quoted = JSON.stringify(entry);
    if (/[\s,;|]/.test(entry))
      return { message: `is ${quoted}, but an entry names one tool or group` };
    if (entry.startsWith('group:') && entry.includes('*')) {
      if (entry.startsWith('group:mcp:') || classes.some((each) => fits(entry, each)))
        return undefined;
      return { message: `is ${quoted}, which matches no group`, warning: true };
    }
    if (entry.includes(':')) {
      return { message: `is ${quoted}, an unknown group. ${suggest(entry, classes)}` };
    }
    if (mayBeKnown(entry)) return undefined;
    if (entry.startsWith('mcp_')) {
      const hint = suggest(entry.replace(/(?<=__).*/, ''), prefixes);
      return {
        message: `is ${quoted}, which starts as no server's tools do. ${hint}`,
        warning: true,
      };
    }
    // The tool may yet be defined, so this does not stop the change.
    const hint = groups.has(entry) ? `Did you mean "group:${entry}"?` : suggest(entry, names);
    return { message: `is ${quoted}, which names no tool. ${hint}`, warning: true };
  };
}

function* overruledDenials({ snapshot, builtinTools }: Proposal): Generator<Problem> {
  const { platform, config } = snapshot;
  const expand = (entries: string[]): string[] =>
    entries.flatMap((entry) => {
      const members = builtinTools.filter(({ groups }) =>
        groups.includes(entry.slice('group:'.length)),
      );
      return entry.startsWith('group:') && members.length > 0
        ? members.map(({ name }) => name)
        : entry;
    });
  for (const [path, policy] of policiesOf(snapshot)) {
    const around = (list: 'deny' | 'also_allow'): string[] =>
      expand([platform.tools, config.tools, policy].flatMap((level) => level[list]));
    const overruled = new Set([
      ...expand(policy.also_allow).filter((name) => around('deny').includes(name)),
      ...expand(policy.deny).filter((name) => around('also_allow').includes(name)),
    ]);
    if (overruled.size === 0) continue;
    const message =
      `has ${[...overruled].join(', ')} under both deny and also_allow, which runs later and wins. ` +
      'To keep a tool away for good, use forbid';
    const list = policy.also_allow.length > 0 ? 'also_allow' : 'deny';
    yield { path: [...path, list], message, warning: true };
  }
}
