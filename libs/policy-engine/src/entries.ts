import type { ToolSpec } from '#contracts';
import { plainToolOf } from './file-uses.ts';

type Named = Pick<ToolSpec, 'name' | 'aliases' | 'groups' | 'capability'>;

/** The first entry that covers the tool: a name, an alias, a `*` pattern, a group or a capability. */
export const entryFor = (entries: readonly string[], tool: Named): string | undefined =>
  entries.find((entry) => matches(entry, tool));

/** For a list that takes tools away. */
export function removingEntryFor(entries: readonly string[], tool: Named): string | undefined {
  const plain = plainToolOf(tool);
  return entryFor(entries, tool) ?? (plain && entryFor(entries, plain));
}

export const matchesAny = (entries: readonly string[], tool: Named): boolean =>
  entryFor(entries, tool) !== undefined;

export const namesBridgedTools = (entry: string): boolean =>
  /^(mcp_.*(__|\*)|group:mcp|capability:mcp)/.test(entry);

function matches(entry: string, tool: Named): boolean {
  if (entry.startsWith('group:')) {
    const pattern = entry.slice('group:'.length);
    return tool.groups.some((group) => fits(pattern, group));
  }
  if (entry.startsWith('capability:')) return entry.slice('capability:'.length) === tool.capability;
  // Patterns see only the real name: `Web*` would be a surprising way to reach web_fetch.
  return fits(entry, tool.name) || tool.aliases?.includes(entry) === true;
}

/** Matches without a regular expression, since a request may supply the pattern. */
export function fits(pattern: string, name: string): boolean {
  if (!pattern.includes('*')) return pattern === name;
  const [head = '', ...middle] = pattern.split('*');
  const tail = middle.pop() ?? '';
  if (!name.startsWith(head)) return false;
  let at = head.length;
  for (const part of middle) {
    const found = name.indexOf(part, at);
    if (found < 0) return false;
    at = found + part.length;
  }
  return name.length - tail.length >= at && name.endsWith(tail);
}
