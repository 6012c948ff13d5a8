import { mcpPrefixOf, type McpServerConfig, type Path, type Problem } from '#config';
import { unseenIn } from '../unseen-text.ts';
import type { Proposal } from './check.ts';

export function* checkServers({ snapshot }: Proposal): Generator<Problem> {
  const byPrefix = new Map<string, string>();
  for (const [name, server] of Object.entries(snapshot.config.mcp_servers)) {
    const path = ['mcp_servers', name];
    const prefix = mcpPrefixOf(name, server);
    const other = byPrefix.get(prefix);
    byPrefix.set(prefix, name);
    if (other !== undefined) {
      const message = `names its tools ${prefix}__…, as ${other} does. Give one a tool_prefix`;
      yield { path, message, warning: true };
    }
    yield* idleKeys(path, server);
    for (const section of ['agent_grants', 'user_grants'] as const) {
      for (const [holder, grant] of Object.entries(server[section])) {
        yield* grantEntries([...path, section, holder, 'tool_allow'], grant.tool_allow);
        yield* grantEntries([...path, section, holder, 'tool_deny'], grant.tool_deny);
      }
    }
  }
}

function* idleKeys(path: Path, server: McpServerConfig): Generator<Problem> {
  const { transport, timeout_sec, max_timeout_sec = Infinity } = server;
  const unused =
    transport === 'stdio' ? (['headers', 'oauth'] as const) : (['args', 'env'] as const);
  for (const key of unused.filter((each) => Object.keys(server[each] ?? {}).length > 0)) {
    const message = `has no effect with the ${transport} transport`;
    yield { path: [...path, key], message, warning: true };
  }
  const stray = transport === 'stdio' ? 'caller_token' : 'sandbox';
  if (server[stray] !== undefined) {
    yield {
      path: [...path, stray],
      message: `has no effect with the ${transport} transport`,
      warning: true,
    };
  }
  if (timeout_sec > max_timeout_sec) {
    const message = `is ${timeout_sec}, but max_timeout_sec ends a call sooner`;
    yield { path: [...path, 'timeout_sec'], message, warning: true };
  }
}

function* grantEntries(list: Path, entries: string[] = []): Generator<Problem> {
  for (const [index, entry] of entries.entries()) {
    const [path, quoted] = [[...list, String(index)], JSON.stringify(entry)];
    const unseen = unseenIn(entry);
    if (unseen) yield { path, message: `is ${quoted}, which ${unseen}` };
    else if (/[\s,;|]/.test(entry)) {
      // A few servers do put spaces into their tools' names.
      const message = `is ${quoted}, but an entry names one tool. Write a list, as in [a, b]`;
      yield { path, message, warning: !/[,;|]/.test(entry) };
    } else if (/^(group|capability):/.test(entry)) {
      yield { path, message: `is ${quoted}, but a grant takes only tools' names, and *` };
    }
  }
}
