import path from 'node:path';
import { afterAll, beforeAll, expect } from '@jest/globals';
import { PACKAGE_ROOT } from '#contracts';
import { mcpManagerService } from '#services/mcp-manager';
import { supervisorService } from '#services/subagent-supervisor';
import { type Plane, startPlane } from '#testing';
import { stdioServer, untilListed } from '../mcp/support.ts';

export const ASK_NAME = 'mcp_suite__test_input_required_result_elicitation';
export const DRAW = 'mcp_suite__test_image_content';
/** What DRAW gives. */
export const PNG = Buffer.from('89504e470d0a1a0a0000000d', 'hex').toString('base64');
export const TRACE_ID = '4bf92f3577b34da6a3ce929d0e0e4736';
export const TRACEPARENT = `00-${TRACE_ID}-00f067aa0ba902b7-01`;

/** Agents that one scenario has to itself, with their runs and deliveries. */
export const SPARE_AGENTS = Array.from({ length: 48 }, (_, index) => `spare${index}`);

/** Leaves one mark each time it runs. Under `held/` it needs an approver. */
export const mark = (file = 'marks') => ({
  tool: 'write_file',
  args: { path: file, content: '#', append: true },
});

export type Stage = ReturnType<typeof useStage>;

/** One plane for everything in this folder. Tests keep apart by having users of their own. */
export function useStage() {
  let users = 0;
  const stage = {
    plane: undefined as unknown as Plane,
    httpUrl: '',
    key: '',
    newContext: (agent_id = 'coder') => {
      const user_id = `user${(users += 1)}`;
      return { agent_id, user_id, session_key: `chat-${user_id}` };
    },
    ask: (operation: string, body: object) => stage.plane.request(operation, body, stage.key),
    /** A file's text, read past the client under test. Empty if there is none. */
    async marks(context: object, file = 'marks') {
      const read = { tool: 'read_file', args: { path: file }, context };
      const { is_error, for_llm, error } = await stage.ask('tools.call', read);
      if (is_error) expect(error.code).toBe('tool_failed');
      return is_error ? '' : for_llm;
    },
    async admin(method: string, route: string, body?: object) {
      const options = { body, url: stage.httpUrl };
      const reply = await stage.plane.http(method, `/v1/admin/tenants/acme/${route}`, options);
      expect(reply).toMatchObject({ status: 200 });
      return reply.body;
    },
    rule: (verdict: 'approve' | 'reject', callId: string) =>
      stage.admin('POST', `approvals/${encodeURIComponent(callId)}/${verdict}`, {}),
  };

  beforeAll(async () => {
    const held = { name: 'held', tools: ['write_file'], when: 'args.path.startsWith("held/")' };
    const upstream = path.join(PACKAGE_ROOT, 'test/mcp/conformance-upstream.mjs');
    const acme = {
      agents: Object.fromEntries(['coder', 'default', ...SPARE_AGENTS].map((name) => [name, {}])),
      tools: { deny: ['edit'], rules: [{ ...held, verdict: 'ask' }], max_concurrent_calls: 256 },
      subagents: { max_concurrent: SPARE_AGENTS.length },
      mcp: { search_threshold: 200 },
      mcp_servers: {
        suite: stdioServer([upstream], {
          scope: 'tenant',
          agent_grants: { coder: {}, default: {} },
        }),
      },
    };
    const plane = await startPlane({
      config: { tenants: { acme, other: { agents: { coder: {} } } } },
      services: [mcpManagerService, supervisorService],
    });
    Object.assign(stage, { plane, httpUrl: plane.gateway.httpUrl, key: plane.keys.acme!.api_key });
    await untilListed(plane.as('acme', 'coder'), ASK_NAME);
  });
  afterAll(() => stage.plane?.stop());
  return stage;
}
