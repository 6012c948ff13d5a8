import fs from 'node:fs';
import path from 'node:path';
import { expect } from '@jest/globals';
import { startProgram } from '#testing';

export type Installation = Awaited<ReturnType<typeof startInstallation>>;

/** `toolplane up` of any release, reached only as its manual says. */
export async function startInstallation(cli: string, folder: string) {
  const [data, config] = [path.join(folder, 'data'), path.join(folder, 'toolplane.json')];
  const flags = ['--data', data, '--config', config, '--http-port', '0', '--nats-port', '0'];
  const program = await startProgram([process.execPath, cli, 'up', ...flags], 'Try this');
  const connection = JSON.parse(fs.readFileSync(path.join(data, 'connection.json'), 'utf8'));

  async function http(method: string, route: string, body?: unknown, key = connection.master_key) {
    const headers = { authorization: `Bearer ${key}` };
    if (body !== undefined) headers['content-type'] = 'application/json';
    const url = `${connection.http_url}/v1/${route}`;
    const response = await fetch(url, { method, headers, body: JSON.stringify(body) });
    const text = await response.text();
    return response.headers.get('content-type')?.includes('/json') ? JSON.parse(text) : text;
  }

  async function admin(method: string, route: string, body?: unknown) {
    const reply = await http(method, `admin/${route}`, body);
    expect([route, reply.error]).toEqual([route, undefined]);
    return reply;
  }

  function as(tenant: string, agent_id: string, user_id: string, ownKey?: string) {
    const key = ownKey ?? connection.tenants[tenant].api_key;
    const context = { agent_id, user_id, session_key: `${agent_id}:${user_id}` };
    const chat = { ...context, channel: 'web', chat_id: `chat-${user_id}` };
    const ask = (route: string, body = {}) => http('POST', route, { context, ...body }, key);
    const call = (tool: string, args = {}, more = {}) => ask('tools/call', { tool, args, ...more });
    async function succeed(tool: string, args = {}, more = {}): Promise<string> {
      const result = await call(tool, args, more);
      expect([tool, result.error]).toEqual([tool, undefined]);
      return result.for_llm;
    }
    const post = (route: string, body: object) => http('POST', route, body, key);
    const download = (file: string) =>
      http('GET', `files/${file}?agent_id=${agent_id}&user_id=${user_id}`, undefined, key);
    return { chat, ask, call, succeed, post, download };
  }

  return { connection, admin, as, stop: program.stop };
}
