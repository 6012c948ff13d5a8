import type { McpDefinition, McpTool } from '#contracts';
import type { Catalogue } from './catalogue.decider.ts';
import { bridgedName } from './tool-name.ts';

const OWN_BYTES_MAX = 800 * 1024;

/** As many as one message holds. */
export function fitting<Item>(items: Item[]): Item[] {
  let bytesLeft = OWN_BYTES_MAX;
  return items.filter((item) => (bytesLeft -= Buffer.byteLength(JSON.stringify(item))) >= 0);
}

/** What one owner's connection lists and the tenant's does not. It is shown to that owner alone. */
export function ownToolsOf(
  definitions: ReadonlyMap<string, McpDefinition>,
  catalogue: Catalogue,
  { server, prefix }: { server: string; prefix: string },
): McpTool[] {
  const shared = [...catalogue.values()].filter(({ status }) => status !== 'withdrawn');
  const known = new Set(shared.map(({ tool }) => tool));
  const taken = new Set(shared.map(({ name }) => name));
  const tools: McpTool[] = [];
  for (const [tool, definition] of definitions) {
    if (known.has(tool)) continue;
    const name = bridgedName({ server, prefix, tool }, taken);
    taken.add(name);
    tools.push({ tool, name, prefix, status: 'offered', definition });
  }
  return fitting(tools);
}
