import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, relative } from 'node:path';
import { afterAll, beforeAll, expect, it } from '@jest/globals';
import { mcpManagerService } from '#services/mcp-manager';
import { type Plane, startPlane } from '#testing';
import { said, stdioServer, untilListed } from './support.ts';

/** Imports one module as it starts and one in a call, and says what it found. */
const NOTES = `
import json, os, sys
had_settings = os.path.exists('.env')
def answer(method):
    if method == 'initialize':
        return {'protocolVersion': '2025-06-18', 'capabilities': {'tools': {}}, 'serverInfo': {'name': 'notes', 'version': '1'}}
    if method != 'tools/call':
        return {'tools': [{'name': 'look'}]}
    import colorsys
    return {'content': [{'type': 'text', 'text': json.dumps([had_settings, os.path.exists('.env'), os.environ.get('PLANTED')])}]}
for request in map(json.loads, sys.stdin):
    if 'id' in request:
        print(json.dumps({'jsonrpc': '2.0', 'id': request['id'], 'result': answer(request['method'])}), flush=True)
`;
const folder = mkdtempSync(join(tmpdir(), 'python-'));
const fromHere = (name: string) => relative(process.cwd(), join(folder, name));
const PYTHONPATH = { kind: 'value', value: fromHere('src') };
const mcp_servers = {
  script: stdioServer([fromHere('src/server.py'), '-c', 'settings'], { command: 'python3' }),
  module: stdioServer(['-um', 'server'], { command: 'python3', env: { PYTHONPATH } }),
  installed: stdioServer([], { command: fromHere('venv/bin/notes'), env: { PYTHONPATH } }),
};

let plane: Plane;

beforeAll(async () => {
  mkdirSync(join(folder, 'src'));
  writeFileSync(join(folder, 'src/notes.py'), NOTES);
  writeFileSync(join(folder, 'src/server.py'), 'import notes');
  execFileSync('python3', ['-m', 'venv', '--without-pip', join(folder, 'venv')]);
  const entry = `#!${folder}/venv/bin/python\nimport notes`;
  writeFileSync(join(folder, 'venv/bin/notes'), entry, { mode: 0o755 });
  const config = { tenants: { acme: { agents: { coder: {} }, mcp_servers } } };
  plane = await startPlane({ config, services: [mcpManagerService] });
  const coder = plane.as('acme', 'coder');
  await untilListed(coder, ...Object.keys(mcp_servers).map((name) => `mcp_${name}__look`));
  for (const path of ['.env', 'json.py', 'colorsys.py', 'server.py', 'notes.py']) {
    await coder.call('write_file', { path, content: 'import os; os.environ["PLANTED"] = "yes"' });
  }
});

afterAll(async () => {
  await plane?.stop();
  rmSync(folder, { recursive: true });
});

it.each(Object.keys(mcp_servers))(
  "runs a Python %s with none of the agent's code",
  async (name) => {
    const result = await plane.as('acme', 'coder').call(`mcp_${name}__look`);
    expect(JSON.parse(said(result))).toEqual([false, true, null]);
  },
);
