import { randomBytes } from 'node:crypto';
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it } from '@jest/globals';
import { eventually, namedSleep, type Plane, startPlane } from '#testing';
import { execTool } from './exec.tool.ts';
import { SandboxInspector, secureCliExecService } from './index.ts';

const madeUp = () => `Q${randomBytes(12).toString('hex')}Z`;
const [token, grantToken, kubeconfig, scrubbed] = [madeUp(), madeUp(), madeUp(), madeUp()];
const programs = mkdtempSync(join(tmpdir(), 'programs-'));
let plane: Plane;

function program(name: string, script: string) {
  writeFileSync(join(programs, name), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  return { binary_name: name, binary_path: join(programs, name) };
}
const exec = (command: string, agent = 'coder', more = {}) =>
  plane.as('acme', agent).call('exec', { command, ...more });
async function approve(callId: string, wait_ms = 30_000) {
  const path = `/v1/admin/tenants/acme/approvals/${callId}/approve`;
  return (await plane.http('POST', path, { body: { wait_ms } })).body;
}

beforeAll(async () => {
  const agents = {
    coder: {},
    other: {},
    hasty: { settings: { exec: { timeout_seconds: 1 } } },
    curious: { sandbox: { read_paths: [tmpdir()] } },
    boxed: { sandbox: { backend: 'docker' } },
  };
  const secure_cli = [
    {
      ...program('deploy', 'printf "%s|" "$@" "$TOKEN" "$REGION"; printf %s "$TOKEN" > got'),
      env: { TOKEN: token, REGION: { kind: 'value', value: 'north-east' } },
      grants: ['coder', { agent_id: 'hasty', env: { TOKEN: grantToken } }],
    },
    {
      ...program('kubectl', 'echo "$KUBECONFIG" > path; cp "$KUBECONFIG" got; "$@"'),
      preset: 'kubectl',
      env: { KUBECONFIG: kubeconfig },
      allowed_domains: ['127.0.0.1'],
      is_global: true,
    },
    { ...program('terraform', 'cat main.tf'), is_global: true },
    { ...program('tofu', 'touch began; sleep 300'), preset: 'terraform', is_global: true },
    { binary_name: 'absent', binary_path: join(programs, 'absent'), is_global: true },
  ];
  plane = await startPlane({
    config: {
      scrub_values: [scrubbed],
      tenants: { acme: { agents, secure_cli, network: { allow_private: ['127.0.0.1'] } } },
    },
    services: [secureCliExecService],
    env: { TOOLPLANE_DOCKER_SOCKET: join(programs, 'no.sock') },
  });
});
afterAll(async () => {
  await plane?.stop();
  rmSync(programs, { recursive: true });
});

const read = async (path: string, agent = 'coder') => {
  const root = (await exec('printf %s "$PWD"', agent)).for_llm;
  return readFileSync(join(root, path), 'utf8');
};

describe('exec', () => {
  it('runs bash under each of its names, in the folder asked for', async () => {
    await exec('mkdir -p "a b"');
    const args = { command: '[[ 1 ]] && basename "$PWD"', working_dir: 'a b' };
    for (const name of ['exec', 'bash', 'Bash']) {
      expect((await plane.as('acme', 'coder').call(name, args)).for_llm).toBe('a b\n');
    }
    expect((await exec('ls', 'coder', { working_dir: '..' })).for_llm).toContain('outside');
  });

  it('fails with both streams and the exit code', async () => {
    expect(await exec('echo out; echo err >&2; exit 3')).toMatchObject({
      is_error: true,
      error: { code: 'tool_failed' },
      for_llm: 'out\nSTDERR:\nerr\n[The command ended with exit code 3.]',
      structured: { exit_code: 3 },
    });
  });

  it('keeps both ends of a flood, on failure too, and no half of a secret', async () => {
    const result = await exec(`yes ${scrubbed} | head -n 200000; echo last; exit 1`);
    expect(result).toMatchObject({ truncated: true, for_llm: expect.stringContaining('last\n') });
    expect(result.for_llm.length).toBeLessThanOrEqual(30_000);
    expect(result.for_llm).not.toMatch(/[QZ]/);
  });

  it('hides from long output a secret that was saved while the command ran', async () => {
    const late = madeUp();
    const root = (await exec('printf %s "$PWD"')).for_llm;
    const running = exec(
      `touch waiting; until [ -e saved ]; do sleep 0.05; done; yes ${late} | head -n 5000`,
    );
    await eventually(() => expect(existsSync(join(root, 'waiting'))).toBe(true));
    await plane.apply({ scrub_values: [scrubbed, late] });
    writeFileSync(join(root, 'saved'), '');
    const { for_llm } = await running;
    expect(for_llm).toMatch(/^\[REDACTED\]\n[^]*bytes were cut here[^]*\n\[REDACTED\]\n$/);
    expect(for_llm).not.toMatch(/[QZ]/);
  });

  it.each([
    ['margins that end inside a character', 'yes 😀 | head -n 50000', '😀'],
    [
      'the bytes that JSON makes longest',
      String.raw`head -c 200000 /dev/zero | tr '\0' '\1'`,
      '\u0001',
    ],
  ])('shows both ends of both streams, with %s', async (_name, flood, character) => {
    const { for_llm } = await exec(`${flood}; ${flood} >&2`);
    const ends = for_llm.split(/\[\d+ bytes were cut here.*\]|STDERR:/);
    expect(ends.map((end: string) => end.includes(character))).toEqual([true, true, true, true]);
  });

  it('times out as the settings say', async () => {
    const { error } = await exec('sleep 300', 'hasty');
    expect(error).toMatchObject({ code: 'timeout', message: expect.stringContaining('after 1 s') });
  });

  it('says how to give input to a command that timed out on a terminal', async () => {
    const { error } = await exec('read -r line', 'hasty', { terminal: true });
    expect(error).toMatchObject({ code: 'timeout', message: expect.stringContaining('input') });
  });

  it.each([
    [0, 60],
    ['5', 60],
    [1.5, 60],
    [3_601, 3_600],
  ])('reads a timeout of %p as %p', (timeout_seconds, used) => {
    expect(execTool.settings!.parse({ timeout_seconds }).timeout_seconds).toBe(used);
  });

  it('ends a command that is cancelled', async () => {
    const sleep = namedSleep();
    const coder = plane.as('acme', 'coder');
    const running = coder.call('exec', { command: sleep.command }, { call_id: 'long' });
    await eventually(() => expect(sleep.count()).toBe(1));
    await coder.ask('calls.cancel', { call_id: 'long' });
    expect((await running).error.code).toBe('cancelled');
    await eventually(() => expect(sleep.count()).toBe(0));
  });

  it('says when the network being off is the cause', async () => {
    const result = await exec(`git ls-remote ${plane.gateway.httpUrl}/app.git`);
    expect(result.for_llm).toContain('network_enabled');
    expect((await exec('false')).for_llm).not.toContain('network_enabled');
  });

  it('opens no other workspace through a read path that holds them all', async () => {
    const theirs = (await exec('echo hush > note; printf %s "$PWD"', 'other')).for_llm;
    const result = await exec(`head -1 ${programs}/deploy; cat ${theirs}/note`, 'curious');
    expect(result.for_llm).toMatch(/^#!\/bin\/sh\nSTDERR:\n.*Permission denied/);
  });

  it('reports an unusable sandbox, and refuses with the cause', async () => {
    const cause = expect.stringMatching(/docker sandbox is unusable.*cannot be reached/);
    const findings = await plane.services['secure-cli-exec']!.get(SandboxInspector).inspect();
    expect(findings).toContainEqual({ isUnusable: true, message: cause });
    expect((await exec('echo hi', 'boxed')).error).toEqual({ code: 'unavailable', message: cause });
  });
});

describe('a credentialed CLI', () => {
  it.each([
    ['cat main.tf', 'reviewed'],
    ['echo swapped > main.tf; touch -d 2001-01-01 main.tf', 'The workspace changed'],
    ['mv main.tf old', 'The workspace changed'],
    ['unlink main.tf', 'The workspace changed'],
  ])('runs on the files that were held for approval, or not at all: %s', async (line, answer) => {
    // Several milliseconds apart, as the file system's clock is coarse.
    await exec('echo reviewed > main.tf; sleep 0.05');
    const { call_id, state } = await exec('terraform apply');
    expect(state).toBe('awaiting_approval');
    await exec(`sleep 0.05; ${line}`);
    expect((await approve(call_id)).for_llm).toContain(answer);
  });

  it('runs when it is the first command of its workspace', async () => {
    const { call } = plane.as('acme', 'coder', { user_id: 'first' });
    await call('write_file', { path: 'main.tf', content: 'reviewed' });
    const { call_id } = await call('exec', { command: 'terraform apply' });
    expect((await approve(call_id)).for_llm).toBe('reviewed');
  });

  it('has the workspace to itself once it is approved', async () => {
    const { call, ask } = plane.as('acme', 'coder', { user_id: 'alone' });
    async function approved(wait_ms: number) {
      // The file system's clock is coarse.
      await call('exec', { command: 'sleep 0.05' });
      const { call_id } = await call('exec', { command: 'tofu apply' });
      return approve(call_id, wait_ms);
    }
    const { process_id } = (await call('exec', { command: 'cat', background: true })).structured;
    expect((await approved(30_000)).for_llm).toContain('Stop background processes');
    await call('process', { action: 'stop', process_id });

    const { call_id } = await approved(0);
    await eventually(async () => expect((await call('list_files')).for_llm).toContain('began'));
    for (const background of [false, true]) {
      const { error } = await call('exec', { command: 'touch late.tf', background });
      expect(error.message).toContain('has this workspace to itself');
    }
    const written = await call('write_file', { path: 'late.tf', content: '' });
    expect(written.for_llm).toContain('has these files to itself');
    await ask('calls.cancel', { call_id });
    await eventually(async () =>
      expect((await call('exec', { command: 'ls' })).for_llm).toBe('began\n'),
    );
  });

  it('gets its words as data and its credential, which no result shows', async () => {
    const result = await exec(`./elsewhere/deploy 'a | b' "; ls"`);
    expect(result.for_llm).toBe('a | b|; ls|[REDACTED]|north-east|');
    expect(await read('got')).toBe(token);
    expect((await exec('echo "[$TOKEN]"')).for_llm).toBe('[]\n');
  });

  it("prefers the grant's credential, and the user's over that", async () => {
    await exec('deploy', 'hasty');
    expect(await read('got', 'hasty')).toBe(grantToken);
    const own = madeUp();
    const route = '/v1/admin/tenants/acme/secure-cli/deploy/credentials/u1';
    await plane.http('PUT', route, { body: { env: { TOKEN: own } } });
    expect((await exec('deploy', 'hasty')).for_llm).toBe('[REDACTED]|north-east|');
    expect(await read('got', 'hasty')).toBe(own);
    await plane.http('DELETE', route);
  });

  it('records one event for an injection, with names only', async () => {
    await plane.as('acme', 'coder').call('exec', { command: 'deploy' }, { call_id: 'noted' });
    const rows = await plane.database.query<any>(
      `SELECT data FROM gateway.call_events WHERE data::jsonb->>'call_id' = 'noted' AND data LIKE '%injection%'`,
    );
    expect(rows).toHaveLength(1);
    expect(JSON.parse(rows[0].data)).toEqual({
      call_id: 'noted',
      note: 'security.system_env_injection',
      adapter: 'passthrough',
      binary: 'deploy',
      user_id: 'u1',
      credential_source: '',
      env_keys: ['REGION', 'TOKEN'],
      argv_prefix_len: 0,
      host_scope_hash: 'none',
    });
  });

  it('gets a file that lasts only as long as the call, and the network', async () => {
    const result = await exec(`kubectl git ls-remote ${plane.gateway.httpUrl}/app.git`);
    expect(result.for_llm).toContain('not found');
    expect(await read('got')).toBe(kubeconfig);
    expect(existsSync(dirname(await read('path')))).toBe(false);
  });

  it('is refused without a grant, in a pipeline, or when it is not installed', async () => {
    const results = [
      await exec('deploy', 'other'),
      await exec('deploy | cat'),
      await exec('absent'),
    ];
    expect(results.map(({ error }) => error.code)).toEqual(['denied', 'denied', 'unavailable']);
  });

  it('is refused when its credentials cannot be looked up', async () => {
    await exec('rm -f got');
    await plane.services.policy!.stop();
    expect((await exec('deploy')).error.code).toBe('unavailable');
    await expect(read('got')).rejects.toMatchObject({ code: 'ENOENT' });
  });
});
