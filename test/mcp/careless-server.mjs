// Lists resources and prompts that MCP does not allow, in the revision that its argument names.
import { createInterface } from 'node:readline';

const [revision] = process.argv.slice(2);
const capabilities = { tools: {}, resources: {}, prompts: {} };
const serverInfo = { name: 'careless', version: '1' };
const broken = [null, 7, [], {}];
const results = {
  ...(revision.startsWith('2026')
    ? { 'server/discover': { supportedVersions: [revision], capabilities, serverInfo } }
    : { initialize: { protocolVersion: revision, capabilities, serverInfo } }),
  'tools/list': { tools: [] },
  'resources/list': {
    resources: [
      ...broken,
      { uri: 'careless://typed', name: 'typed', mimeType: 5 },
      { uri: `careless://${revision}`, name: 'kept\0', description: null },
    ],
    nextCursor: 'again',
  },
  'resources/templates/list': { resourceTemplates: 'none' },
  'prompts/list': {
    prompts: [
      ...broken,
      { name: 'typed', arguments: 'city' },
      { name: 'kept', arguments: [{ name: 'city', required: null }] },
    ],
  },
};

for await (const line of createInterface(process.stdin)) {
  const { id, method } = JSON.parse(line);
  const answer = results[method]
    ? { result: { resultType: 'complete', ttlMs: 0, cacheScope: 'private', ...results[method] } }
    : { error: { code: -32601, message: 'Method not found' } };
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: '2.0', id, ...answer }));
}
