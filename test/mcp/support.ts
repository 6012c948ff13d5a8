import { dirname } from 'node:path';
import { expect } from '@jest/globals';
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { Client as OlderClient } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport as OlderTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { ToolListChangedNotificationSchema } from '@modelcontextprotocol/sdk/types.js';
import { eventually } from '#testing';

export * from '../../services/mcp-manager/src/testing/upstreams.ts';

/** The fixture may write where its CALLS_FILE is. */
export const stdioServer = (args: string[], more: Record<string, any> = {}) => ({
  transport: 'stdio',
  command: process.execPath,
  args,
  agent_grants: { coder: {} },
  ...(typeof more.env?.CALLS_FILE === 'string' && {
    sandbox: { write_paths: [dirname(more.env.CALLS_FILE)] },
  }),
  ...more,
});

export const httpServer = (url: string, more = {}) => ({
  transport: url.endsWith('/sse') ? 'sse' : 'streamable-http',
  url,
  agent_grants: { coder: {} },
  ...more,
});

export const untilListed = (loop: { names(): Promise<string[]> }, ...names: string[]) =>
  eventually(async () => expect(await loop.names()).toEqual(expect.arrayContaining(names)));

const MARKED =
  /^<<<EXTERNAL_UNTRUSTED_CONTENT>>>\nSource: MCP server \S+\n([^]*)\n<<<END_EXTERNAL_UNTRUSTED_CONTENT>>>$/;

/** What a server said, which must stand between the marks of untrusted text. */
export function said({ for_llm }: { for_llm: string }): string {
  expect(for_llm).toMatch(MARKED);
  return MARKED.exec(for_llm)![1]!;
}

export type Era = '1.x' | '2.x';

/** A client of either line of the SDK, behind one shape. */
export async function mcpClient(
  era: Era,
  url: string,
  key: string,
  fetch?: typeof globalThis.fetch,
  capabilities = {},
) {
  const info = { name: 'test', version: '1' };
  const options = { requestInit: { headers: { Authorization: `Bearer ${key}` } }, fetch };
  if (era === '1.x') {
    const client = new OlderClient(info, { capabilities });
    await client.connect(new OlderTransport(new URL(url), options));
    return {
      client,
      call: (params: any, more?: any): Promise<any> => client.callTool(params, undefined, more),
      onListChanged: async (hear: () => void) =>
        client.setNotificationHandler(ToolListChangedNotificationSchema, hear),
    };
  }
  const client = new Client(info, {
    capabilities,
    versionNegotiation: { mode: { pin: '2026-07-28' } },
  });
  await client.connect(new StreamableHTTPClientTransport(new URL(url), options));
  return {
    client,
    call: (params: any, more?: any): Promise<any> => client.callTool(params, more),
    onListChanged: async (hear: () => void) => {
      client.setNotificationHandler('notifications/tools/list_changed', hear);
      await client.listen({ toolsListChanged: true });
    },
  };
}
