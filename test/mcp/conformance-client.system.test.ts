import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { afterAll, beforeAll, expect, it } from '@jest/globals';
import pLimit from 'p-limit';
import { parse } from 'yaml';
import { mcpManagerService } from '#services/mcp-manager';
import { eventually, type Plane, startPlane } from '#testing';
import { listen } from './listen.ts';
import { Visitor } from './visitor.ts';

const PREFIX = process.env.TOOLPLANE_CONFORMANCE_DIR ?? '/opt/toolplane-conformance';
const NODE_24 = join(PREFIX, 'node/bin/node');
const CONFORMANCE = join(PREFIX, 'suite/node_modules/@modelcontextprotocol/conformance');
const SERVERS = '/v1/admin/tenants/acme/mcp-servers';
const SIGN_INS_MAX = 4;
const SCENARIO_MS_MAX = 240_000;
/** The suite's issuer takes only this address as a client's metadata document. */
const CLIENT_DOCUMENT = 'https://conformance-test.local/client-metadata.json';
const ARGUMENTS = { add_numbers: { a: 1, b: 2 } };

let plane: Plane;
let serverCount = 0;
const inTurn = pLimit(3);

beforeAll(async () => {
  const acme = { agents: { coder: {} }, network: { allow_private: ['127.0.0.1', '::1'] } };
  plane = await startPlane({ config: { tenants: { acme } }, services: [mcpManagerService] });
});

afterAll(() => plane?.stop());

/** Bridges a scenario's server, and uses it as an agent and its user would. */
async function play(
  name: string,
  scenario: string,
  url: string,
  { client_id, client_secret, toolCalls }: any,
) {
  const client =
    scenario === 'auth/basic-cimd' ? { client_id: CLIENT_DOCUMENT } : { client_id, client_secret };
  const oauth = scenario.startsWith('auth/') && {
    oauth: { grant: 'authorization_code', ...client },
  };
  const server = { transport: 'streamable-http', url, ...oauth, user_grants: { [name]: {} } };
  await eventually(async () =>
    expect(
      (await plane.http('PUT', `${SERVERS}/${name}`, { body: server })).body.error,
    ).toBeUndefined(),
  );
  await eventually(plane.settle);
  const loop = plane.as('acme', 'coder', { user_id: name, session_key: name });
  const prefix = `mcp_${name}__`;
  const refresh = async () =>
    (await plane.http('POST', `/v1/admin/tenants/acme/mcp/servers/${name}/refresh`, { body: {} }))
      .body;

  async function call(tool: string, args = ARGUMENTS[tool] ?? {}) {
    let result = await loop.call(prefix + tool, args);
    for (
      let count = 0;
      count < SIGN_INS_MAX && result.error?.code === 'auth_required';
      count += 1
    ) {
      if ((await new Visitor().open(result.error.url, {})).status !== 200) return;
      result = await loop.call(prefix + tool, args);
    }
    if (tool === 'test_mrtr_no_result_type' && result.error) throw new Error(result.error.message);
    while (result.state === 'awaiting_input') {
      const { call_id, input } = result;
      const content = scenario.startsWith('elicitation') ? {} : { confirmed: true };
      const responses = Object.fromEntries(
        Object.keys(input.requests).map((key) => [key, { action: 'accept', content }]),
      );
      if (scenario.startsWith('sep-2322')) await loop.call(`${prefix}test_mrtr_unrelated`);
      await loop.ask('calls.answer', { call_id, input_id: input.input_id, responses });
      result = await loop.ask('calls.get', { call_id, wait_ms: 30_000 });
    }
  }

  if (oauth) return call('test-tool');
  const { tool_count } = await eventually(async () => {
    const health = await refresh();
    expect(health.state).toMatch(/^(connected|reconnecting)$/);
    return health;
  });
  const tools = await eventually(async () => {
    const names = (await loop.names()).filter((each) => each.startsWith(prefix));
    expect(names).toHaveLength(tool_count);
    return names.map((each) => ({ name: each.slice(prefix.length) }));
  });
  for (const tool of toolCalls ?? tools) await call(tool.name, tool.arguments);
}

const isFault = ({ status }: { status: string }) => ['FAILURE', 'WARNING'].includes(status);

it.each(['2026-07-28', '2025-11-25'])(
  'passes the client scenarios of %s',
  async (revision) => {
    const required: string[] = parse(
      readFileSync(join(CONFORMANCE, `requirements/${revision}.yaml`), 'utf8'),
    ).client;
    const errors: string[] = [];
    const driver = await listen(async (request, response) => {
      const [scenario = '', url = '', context] = (await text(request)).split('\n');
      if (required.includes(scenario)) {
        const name = `s${(serverCount += 1)}`;
        await inTurn(async () => {
          await play(name, scenario, url, JSON.parse(context || '{}')).catch((error) =>
            errors.push(`${scenario}: ${error.stack}`),
          );
          await plane.http('DELETE', `${SERVERS}/${name}`);
        });
      }
      response.end();
    });
    const results = join(plane.servers.folder, revision);
    const report = `printf "%s\\n" "$MCP_CONFORMANCE_SCENARIO" "$0" "$MCP_CONFORMANCE_CONTEXT"`;
    const command = `sh -c '${report} | curl -s --noproxy 127.0.0.1 --data-binary @- ${driver.origin}'`;
    const words = [
      'client',
      '--command',
      command,
      '--requirements',
      revision,
      '-o',
      results,
      '--timeout',
      `${SCENARIO_MS_MAX}`,
    ];
    const suite = spawn(NODE_24, [join(CONFORMANCE, 'dist/index.js'), ...words], {
      stdio: 'ignore',
    });
    await once(suite, 'close').finally(driver.stop);

    const files = readdirSync(results, { recursive: true, encoding: 'utf8' });
    const faults = required.flatMap((scenario) => {
      const file = files.find((each) =>
        new RegExp(`^${scenario}-\\d{4}-.*checks.json$`).test(each),
      );
      const checks = JSON.parse(readFileSync(join(results, file!), 'utf8'));
      expect(checks.map(({ status }) => status)).not.toEqual([]);
      return checks
        .filter(isFault)
        .map((check) => `${scenario}: ${check.id}: ${check.errorMessage ?? check.description}`);
    });
    expect([...errors, ...faults]).toEqual([]);
  },
  SCENARIO_MS_MAX * 2,
);
