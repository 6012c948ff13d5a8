import { randomUUID } from 'node:crypto';
import { expect } from '@jest/globals';
import { mcpManagerService } from '#services/mcp-manager';
import { mediaWorkersService } from '#services/media-workers';
import { secureCliExecService } from '#services/secure-cli-exec';
import { supervisorService } from '#services/subagent-supervisor';
import { boardService } from '#services/team-board';
import { eventually, type Plane } from '#testing';

export const TOOL_SERVICES = [
  secureCliExecService,
  mcpManagerService,
  mediaWorkersService,
  supervisorService,
  boardService,
];

export const ACME = {
  agents: { coder: {}, ada: {} },
  teams: { crew: { lead: 'coder', members: ['ada'] } },
  tools: { rules: [{ name: 'review', tools: ['edit'], when: 'true', verdict: 'ask' }] },
};

/**
 * Uses each way of storing: batched calls, an approval, knowledge, configuration, and a task whose
 * run reports back through JetStream.
 */
export async function exercise(plane: Plane) {
  const [id, admin] = [randomUUID(), '/v1/admin/tenants/acme'];
  const [coder, ada] = [plane.as('acme', 'coder', { session_key: id }), plane.as('acme', 'ada')];
  const succeed = async (tool: string, args: object) => {
    const result = await coder.call(tool, args);
    expect([tool, result.error]).toEqual([tool, undefined]);
    return result.for_llm;
  };

  const write = () =>
    succeed('write_file', { path: id, content: '#', append: true, deliver: false });
  await Promise.all(Array.from({ length: 20 }, write));
  const edit = { path: id, old_string: '#'.repeat(20), new_string: 'twenty' };
  await coder.call('edit', edit, { call_id: id, wait_ms: 0 });
  await plane.http('POST', `${admin}/approvals/${id}/approve`, { body: {} });
  await coder.ask('calls.get', { call_id: id, wait_ms: 60_000 });
  expect(await succeed('read_file', { path: id })).toBe('twenty');

  await succeed('write_file', { path: `memory/${id}.md`, content: `Otters like ${id}` });
  expect(await succeed('memory_search', { query: id })).toContain('Otters');
  const secret = await plane.http('PUT', `${admin}/secrets/spare`, { body: { value: id } });
  expect(secret.status).toBeLessThan(300);

  const task = { action: 'create', subject: 'Count', assignee: 'ada' };
  const { task_id } = JSON.parse(await succeed('team_tasks', task));
  const { run } = await ada.ask('runs.claim', { agent_ids: ['ada'], wait_ms: 60_000 });
  await ada.ask('runs.finish', { run_id: run.run_id, lease: run.lease, result: 'Counted' });
  await eventually(async () => {
    const { body } = await plane.http('GET', `${admin}/tasks/${task_id}`);
    expect(JSON.stringify(body)).toContain('"status":"completed"');
  });
  await eventually(async () => {
    expect(await plane.database.query('SELECT FROM gateway.call_events_outbox')).toEqual([]);
  });
}
