import { afterAll, beforeAll } from '@jest/globals';
import { mediaWorkersService } from '#services/media-workers';
import { supervisorService } from '#services/subagent-supervisor';
import { boardService } from '#services/team-board';
import { type Plane, startPlane } from '#testing';

const TENANT = {
  agents: { lead: { skill_evolve: true }, coder: {} },
  teams: { crew: { lead: 'lead', members: ['coder'] } },
  links: [{ source: 'lead', target: 'coder' }],
  secure_cli: [{ binary_name: 'git', preset: 'git' }],
  mcp_servers: { docs: { transport: 'sse', url: 'https://docs.example/', enabled: false } },
};

/** One plane for all the limits, and the ways to reach it. */
export function useStage() {
  let users = 0;
  const stage = {
    plane: undefined as unknown as Plane,
    /** The lead, for a new user and so with an empty workspace. */
    fresh(context = {}) {
      const id = `user${(users += 1)}`;
      const chat = { user_id: id, session_key: id, channel: 'chat', chat_id: id };
      return stage.plane.as('acme', 'lead', { ...chat, ...context });
    },
    call: (tool: string, args: unknown) => stage.fresh().call(tool, args),
    /** Has the arguments validated, and runs nothing. */
    check: (tool: string, args: unknown) => stage.fresh().ask('tools.check', { tool, args }),
    admin: async (method: string, route: string, body?: unknown) =>
      (await stage.plane.http(method, `/v1/admin/tenants/acme/${route}`, { body })).body,
    async dryRun(document: object) {
      const body = { document, dry_run: true };
      return (await stage.plane.http('POST', '/v1/admin/apply', { body })).body;
    },
    async upload({ context }: { context: any }, path: string, body: string) {
      const query = `agent_id=${context.agent_id}&user_id=${context.user_id}`;
      const headers = { authorization: `Bearer ${stage.plane.keys.acme!.api_key}` };
      const url = `${stage.plane.gateway.httpUrl}/v1/files/${path}?${query}`;
      return (await fetch(url, { method: 'PUT', headers, body })).json();
    },
  };
  beforeAll(async () => {
    const config = { tools: { rate_limit_per_hour: 0 }, tenants: { acme: TENANT } };
    const services = [supervisorService, boardService, mediaWorkersService];
    stage.plane = await startPlane({ config, services });
  });
  afterAll(() => stage.plane?.stop());
  return stage;
}

export type Stage = ReturnType<typeof useStage>;
