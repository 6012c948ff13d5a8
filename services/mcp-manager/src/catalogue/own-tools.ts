import type { McpDefinition, McpTool } from '#contracts';
import type { Catalogue } from './catalogue.decider.ts';
import { bridgedName } from './tool-name.ts';

const OWN_BYTES_MAX = 256 * 1024;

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
  let bytesLeft = OWN_BYTES_MAX;
  for (const [tool, definition] of definitions) {
    if (known.has(tool)) continue;
    bytesLeft -= Buffer.byteLength(JSON.stringify(definition));
    if (bytesLeft < 0) break;
    const name = bridgedName({ server, prefix, tool }, taken);
    taken.add(name);
    tools.push({ tool, name, prefix, status: 'offered', definition });
  }
  return tools;
}
