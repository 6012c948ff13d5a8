import { execFileSync, spawnSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { afterAll, beforeAll, describe, expect, it } from '@jest/globals';
import { CLI, eventually, startDockerEngine, startProgram, type TestEngine } from '#testing';

const MIB = 2 ** 20;
const DISK_MB = 400;
const RECOVERY_MS_MAX = 90_000;
const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'toolplane-small-'));
const disk = path.join(folder, 'disk');
const data = path.join(disk, 'data');

let engine: TestEngine;
let plane: Awaited<ReturnType<typeof startProgram>>;
let connection: any;

beforeAll(async () => {
  fs.chmodSync(folder, 0o755);
  fs.mkdirSync(disk);
  execFileSync('mount', ['-t', 'tmpfs', '-o', `size=${DISK_MB}m,nr_inodes=12000`, 'tmpfs', disk]);
  engine = await startDockerEngine();
  const agents = { landlock: {}, docker: { sandbox: { backend: 'docker', image: engine.image } } };
  const tight = { agents, quotas: { workspace_disk_mb: 8, sandbox_memory_mb: 100 } };
  const config = path.join(folder, 'config.json');
  fs.writeFileSync(config, JSON.stringify({ tenants: { a: { agents }, b: { agents }, tight } }));
  const flags = ['--data', data, '--config', config, '--http-port', '0', '--nats-port', '0'];
  const env = { ...process.env, TOOLPLANE_DOCKER_SOCKET: engine.socketPath };
  plane = await startProgram([process.execPath, CLI, 'up', ...flags], 'Try this', { env });
  connection = JSON.parse(fs.readFileSync(path.join(data, 'connection.json'), 'utf8'));
});
afterAll(async () => {
  await plane?.stop('SIGTERM');
  await engine?.stop();
  spawnSync('umount', ['--lazy', disk]);
  fs.rmSync(folder, { recursive: true });
});

function user(tenant: string, agent_id = 'landlock') {
  const user_id = randomBytes(4).toString('hex');
  async function call(tool: string, args: object, wait_ms = 60_000): Promise<any> {
    const response = await fetch(`${connection.http_url}/v1/tools/call`, {
      method: 'POST',
      headers: {
        authorization: `Bearer ${connection.tenants[tenant].api_key}`,
        'content-type': 'application/json',
      },
      body: JSON.stringify({ tool, args, context: { agent_id, user_id }, wait_ms }),
    });
    const { error, state }: any = await response.json();
    return error?.code ?? (state === 'finished' ? 'ok' : state);
  }
  return {
    call,
    exec: (command: string) => call('exec', { command }),
    write: (content = 'x', file = 'note') => call('write_file', { path: file, content }),
  };
}

const readiness = async () => (await fetch(`${connection.http_url}/readyz`)).text();
const noise = () =>
  randomBytes(600_000).toString('base64').replace(/.{8}/g, '$& ').slice(0, 800_000);
const pidOf = (server: string) =>
  Number.parseInt(fs.readFileSync(path.join(data, server, 'server.identity'), 'utf8'));

async function expectOthersServed() {
  const { bavail, bsize, ffree } = fs.statfsSync(disk);
  expect([(bavail * bsize) / MIB > DISK_MB / 10, ffree > 1_200]).toEqual([true, true]);
  expect(await readiness()).toBe('ok\n');
  expect([await user('b').write(), await user('b').exec('echo x > f')]).toEqual(['ok', 'ok']);
}

describe('with the default quotas', () => {
  it.each([
    ['landlock', 'one file', 'head -c 1G /dev/zero > big'],
    [
      'landlock',
      'files at once',
      'for n in 1 2 3 4 5 6; do head -c 1G /dev/zero > f$n & done; wait',
    ],
    [
      'landlock',
      'fallocate',
      'for n in $(seq 99); do fallocate -n -l 30M f$n 2>/dev/null || { touch f$n; fallocate -n -l 30M f$n; }; done',
    ],
    ['landlock', 'empty files', 'seq 50000 | xargs touch'],
    [
      'landlock',
      'deleted files',
      'exec 3>a 4>b 5>c; rm a b c; for n in 3 4 5; do head -c 120M /dev/zero >&$n; done; sleep 20',
    ],
    [
      'docker',
      'files at once',
      'for n in 1 2 3 4 5 6; do head -c 1000000000 /dev/zero > f$n & done; wait',
    ],
    ['docker', 'one file', 'head -c 1000000000 /dev/zero > big'],
  ])('a command in %s cannot fill the disk by %s', async (agent, _how, command) => {
    const offender = user('a', agent);
    expect(await offender.exec(command)).toBe('quota_exceeded');
    await expectOthersServed();
    expect(await offender.call('list_files', {})).toBe('ok');
    expect(await offender.exec('rm -f *')).toBe('ok');
    expect(await offender.write()).toBe('ok');
  });

  it('the journal of one tenant cannot fill it', async () => {
    const { write } = user('a');
    let code = 'ok';
    for (let count = 0; count < 140 && code === 'ok'; count += 1) code = await write(noise());
    expect(code).toBe('quota_exceeded');
    await expectOthersServed();
  });
});

describe('in docker', () => {
  const fill = (file: string) => `head -c 5000000 /dev/zero >${file}`;

  it.each([
    ['several files', `${fill('a')}; ${fill('b')}`],
    ['deleted files', `exec 3>a 4>b; rm a b; ${fill('&3')}; ${fill('&4')}; sleep 25`],
    ['memory', 'node -e "setTimeout(() => {}, 25000, Buffer.alloc(150e6, 1))"'],
  ])('a quota counts %s', async (_kind, command) => {
    expect(await user('tight', 'docker').exec(command)).toBe('quota_exceeded');
  });

  it('a quota holds the file tools, which still read', async () => {
    const { call, exec, write } = user('tight', 'docker');
    await write();
    await exec('head -c 9000000 /dev/zero > big');
    expect(await write('x', 'more')).toBe('quota_exceeded');
    expect(await call('read_file', { path: 'note' })).toBe('ok');
    expect([await write('', 'big'), await write('x', 'more')]).toEqual(['ok', 'ok']);
  });
});

describe('toolplane up', () => {
  async function expectRecovery() {
    await eventually(async () => {
      expect(await user('b').exec('echo x > f')).toBe('ok');
      const report = spawnSync(process.execPath, [
        CLI,
        'audit',
        'verify',
        '--tenant',
        'b',
        '--json',
        '--data',
        data,
      ]);
      expect(String(report.stdout)).toMatch(/"unsealed": ?0/);
      expect(await readiness()).toBe('ok\n');
    }, RECOVERY_MS_MAX);
  }

  const filler = path.join(disk, 'filler');
  const fill = () => spawnSync('sh', ['-c', `cat /dev/zero >> ${filler}`]);
  const callMany = () =>
    Promise.all(Array.from({ length: 32 }, () => user('b').call('datetime', {}, 3_000)));

  it('says when something else has filled the disk, and recovers once that is gone', async () => {
    await eventually(async () => {
      fill();
      expect(await callMany()).not.toContain('ok');
    });
    expect(await readiness()).toMatch(/Postgres .*\nthe data folder's disk is full/);
    fs.rmSync(filler);
    await expectRecovery();
  });

  it('recovers when the full disk has stopped JetStream and Postgres', async () => {
    const before = { nats: pidOf('nats'), postgres: pidOf('postgres') };
    // So that events are waiting for it when the disk fills.
    process.kill(before.nats, 'SIGSTOP');
    await callMany().finally(() => {
      fill();
      process.kill(before.nats, 'SIGCONT');
    });
    await eventually(async () => expect(await readiness()).toContain('JetStream takes no events'));
    process.kill(before.postgres, 'SIGKILL');
    await eventually(async () => expect(await readiness()).toContain('Postgres is out of reach'));
    fs.rmSync(filler);
    await expectRecovery();
    expect(pidOf('postgres')).not.toBe(before.postgres);
  });
});
