import type { JsonObject } from '#contracts';
import { escapeVariables } from './variables.ts';

/** Text that `readConfigSource` reads back to the same document. */
export async function formatConfig(document: JsonObject, format: 'yaml' | 'json'): Promise<string> {
  const escape = (_key: unknown, value: unknown): unknown =>
    typeof value === 'string' ? escapeVariables(value) : value;
  const json = JSON.stringify(document, escape, 2);
  if (format === 'json') return `${json}\n`;
  const yaml = await import('yaml');
  const tree = new yaml.Document(JSON.parse(json), { compat: 'yaml-1.1' });
  yaml.visit(tree, {
    Scalar(_key, node) {
      // Left plain, these would read back as a typing mistake or lose their white space.
      if (/^[\s“”‘’]/.test(String(node.value))) node.type = 'QUOTE_DOUBLE';
    },
  });
  return tree.toString({ lineWidth: 0, doubleQuotedAsJSON: true });
}
