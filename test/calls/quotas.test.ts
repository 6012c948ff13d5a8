import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { afterAll, beforeAll, describe, expect, it } from '@jest/globals';
import { ConfigCache } from '#config-cache';
import { secureCliExecService } from '#services/secure-cli-exec';
import { gatewayService } from '#services/tool-gateway';
import { eventually, type Plane, startPlane } from '#testing';
import { workspaceOf } from '#tool-kit';
import { adminOf } from '../admin/admin.ts';
import { sealed } from '../audit/audit.ts';

const MIB = 2 ** 20;
const agents = { coder: {}, reader: { tools: { deny: ['write_file'] } } };
const noise = (length: number) =>
  randomBytes(length).toString('base64').replace(/.{4}/g, '$& ').slice(0, length);
const LARGE = noise(800_000);

let plane: Plane;
beforeAll(async () => {
  plane = await startPlane({
    services: [secureCliExecService],
    env: { TOOLPLANE_COMMANDS_MEMORY_MB: '400' },
    config: {
      tenants: {
        acme: { agents, quotas: { workspace_disk_mb: 4, sandbox_memory_mb: 200 } },
        small: { agents, quotas: { disk_mb: 3 } },
        chatty: { agents, quotas: { journal_mb_per_day: 1 } },
        limited: { agents, tools: { rate_limit_per_hour: 1 } },
        other: { agents },
      },
    },
  });
});
afterAll(() => plane?.stop());

function user(tenant: string, user_id = randomBytes(4).toString('hex')) {
  const { call } = plane.as(tenant, 'coder', { user_id, session_key: user_id });
  return {
    call,
    exec: (command: string) => call('exec', { command }),
    write: (path: string, content: string, append = false) =>
      call('write_file', { path, content, append }),
    upload: (path: string, bytes: number) =>
      fetch(`${plane.gateway.httpUrl}/v1/files/${path}?agent_id=coder&user_id=${user_id}`, {
        method: 'PUT',
        headers: { authorization: `Bearer ${plane.keys[tenant]!.api_key}` },
        body: Buffer.alloc(bytes, 'a'),
      }),
    async root() {
      const snapshot = await plane.gateway.get(ConfigCache).snapshot(tenant);
      return workspaceOf(plane.env.TOOLPLANE_WORKSPACE_ROOT, snapshot, 'coder', user_id).root;
    },
  };
}

const codeOf = async (result: Promise<any>) => (await result).error?.code ?? 'ok';
const overQuota = (key: string) => ({
  error: { code: 'quota_exceeded', message: expect.stringContaining(`quotas.${key}`) },
});
const bytesIn = (folder: string) =>
  Number.parseInt(String(execFileSync('du', ['-sk', folder]))) * 1024;

describe('the disk', () => {
  it('stops a command at the quota, and lets the offender read, delete and go on', async () => {
    const offender = user('acme');
    await offender.write('note', 'kept');
    expect(await offender.exec('head -c 1G /dev/zero > big')).toMatchObject(
      overQuota('workspace_disk_mb'),
    );
    const root = await offender.root();
    expect(bytesIn(root)).toBeLessThan(4.1 * MIB);
    // It was ended so near the limit that dropping its checkpoints may leave a few blocks free.
    writeFileSync(`${root}/big`, Buffer.alloc(4 * MIB));
    expect(await offender.exec('head -c 1G /dev/zero > again')).toMatchObject(
      overQuota('workspace_disk_mb'),
    );
    expect(bytesIn(root)).toBeLessThan(4.1 * MIB);
    expect(await offender.write('more', 'x')).toMatchObject(overQuota('workspace_disk_mb'));
    expect(await offender.write('note', 'x', true)).toMatchObject(overQuota('workspace_disk_mb'));
    expect((await offender.upload('empty', 0)).status).toBe(507);
    expect(await codeOf(user('acme').write('mine', 'x'))).toBe('ok');

    expect((await offender.call('read_file', { path: 'note' })).for_llm).toBe('kept');
    expect((await offender.exec('cat note')).for_llm).toBe('kept');
    expect(await codeOf(offender.exec('rm big'))).toBe('ok');
    expect(await codeOf(offender.write('more', 'x'))).toBe('ok');
    expect(await codeOf(offender.exec('head -c 3M /dev/zero > fits; echo x >> fits'))).toBe('ok');
  });

  it.each([
    ['several files', 'for n in 1 2 3; do head -c 2M /dev/zero > f$n; done'],
    ['empty files', 'seq 3000 | xargs touch'],
    ['its temporary folder', 'for n in 1 2 3; do head -c 2M /dev/zero > $TMPDIR/f$n; done'],
    ['a closed folder', 'mkdir -m 300 d; for n in 1 2 3; do head -c 2M /dev/zero > d/f$n; done'],
    ['fallocate', 'fallocate -l 1G f'],
    ['fallocate past the end', 'touch f; fallocate --keep-size -l 1G f'],
    [
      'a program that is deaf to the signal',
      `node -e "fs.writeFileSync(process.env.TMPDIR + '/f', Buffer.alloc(9e6))"`,
    ],
    [
      'open but deleted files',
      'exec 3>a 4>b; rm a b; head -c 3M /dev/zero >&3; head -c 3M /dev/zero >&4; sleep 50',
    ],
  ])('counts %s', async (_kind, command) => {
    expect(await user('acme').exec(command)).toMatchObject(overQuota('workspace_disk_mb'));
  });

  it('allows what fits: fallocate, hard links, and a smaller file in the place of one', async () => {
    const { exec, write } = user('acme');
    expect(await codeOf(exec('fallocate -l 3M a && ln a b && ln a c && rm b c'))).toBe('ok');
    await exec('head -c 3M /dev/zero > b');
    expect(await codeOf(write('a', 'small'))).toBe('ok');
  });

  it("tells a program's own limit on a file from the quota", async () => {
    const { exec } = user('acme');
    expect(await codeOf(exec('echo "UploadError: File too large" >&2; false'))).toBe('tool_failed');
    for (const file of ['fills', 'finds-no-room']) {
      expect(await exec(`trap '' XFSZ; head -c 9M /dev/zero > ${file}`)).toMatchObject(
        overQuota('workspace_disk_mb'),
      );
    }
  });

  it("adds up a tenant's users, and gives writes at once no room twice", async () => {
    const [first, second] = [user('small'), user('small')];
    const writes = [1, 2, 3].flatMap((n) =>
      [first, second].map(({ write }) => write(`f${n}`, LARGE)),
    );
    const codes = await Promise.all(writes.map(codeOf));
    expect(codes).toContain('quota_exceeded');
    expect(bytesIn(`${await first.root()}/../..`)).toBeLessThan(3 * MIB);
    const refused = await second.upload('large', 3 * MIB);
    expect([refused.status, await refused.json()]).toMatchObject([507, overQuota('disk_mb')]);
    expect(await codeOf(second.call('read_file', { path: 'large' }))).toBe('tool_failed');
    expect((await user('other').upload('large', 3 * MIB)).status).toBe(200);
  });
});

describe("commands' memory", () => {
  const hold = (mib: number, then: string) =>
    `node -e "const held = Buffer.alloc(${mib * MIB}, 1); fs.writeFileSync('holding', ''); setInterval(() => ${then}, 20, held)"`;
  const UNTIL_DONE = "fs.existsSync('done') && process.exit()";

  it.each([
    ['its own', 'acme', 170, overQuota('sandbox_memory_mb')],
    ["the replica's", 'other', 380, { error: { code: 'quota_exceeded' } }],
  ])('ends the largest command of the tenant that is over %s', async (_, tenant, mib, ended) => {
    const modest = user('acme');
    const running = modest.exec(hold(50, UNTIL_DONE));
    await eventually(async () =>
      expect(await codeOf(modest.call('read_file', { path: 'holding' }))).toBe('ok'),
    );
    expect(await user(tenant).exec(hold(mib, '0'))).toMatchObject(ended);
    await modest.write('done', '');
    expect(await codeOf(running)).toBe('ok');
  });
});

describe('the journal', () => {
  const refusalsOf = (tenant: string) =>
    plane.database.query<{ outcome: string; bytes: number; stream_id: string }>(
      `SELECT outcome, stream_id, octet_length(payload) AS bytes FROM gateway.call_events
       WHERE tenant = $1 AND type = 'call.refused' ORDER BY stream_id`,
      [tenant],
    );

  it('keeps an excerpt of every kind of refusal, and says so', async () => {
    const { call } = plane.as('limited', 'coder');
    const args = { path: 'a.txt', content: LARGE };
    const allow = Array.from({ length: 1000 }, (_, index) => `${index}`.padEnd(250, 'x'));
    await call('datetime', {}, { call_id: 'taken' });
    await call('write_file', args);
    await call('write_file', args, { call_id: 'taken' });
    await call('no_such_tool', { rows: Array.from({ length: 90_000 }, (_, index) => index) });
    await call('write_file', { [LARGE]: 1 });
    await plane.as('limited', 'reader').call('write_file', args);
    await plane.as('limited', 'coder', { allow }).call('datetime');
    const refusals = await refusalsOf('limited');
    expect(refusals.map(({ outcome }) => outcome).join(' ')).toBe(
      'rate_limited conflict unknown_tool invalid_arguments denied denied',
    );
    expect(Math.max(...refusals.map(({ bytes }) => bytes))).toBeLessThan(8_000);

    const admin = adminOf(plane);
    expect(await admin.get(`tenants/limited/calls/${refusals[0]!.stream_id}`)).toMatchObject({
      is_excerpt: true,
      args: { path: 'a.txt', content: `${LARGE.slice(0, 512)}… [799488 more characters]` },
    });
    const { counts } = await admin.post('tenants/limited/simulate', { document: {} });
    expect(counts).toMatchObject({ redacted: 3, unchanged: 2, newly_allowed: 0, newly_denied: 0 });
    expect((await sealed(plane, 'limited')).findings).toEqual([]);
  });

  it('keeps an excerpt of a write that the disk has no room for', async () => {
    const { exec, write } = user('acme');
    await exec('head -c 4000K /dev/zero > big');
    await write('more', LARGE);
    const last = (await refusalsOf('acme')).at(-1)!;
    expect([last.outcome, last.bytes < 8_000]).toEqual(['quota_exceeded', true]);
  });

  it('lets a tenant past its day only read and delete, on every gateway', async () => {
    const { call, exec, upload, write } = user('chatty');
    const first = await call('write_file', { path: 'a', content: LARGE }, { call_id: 'first' });
    await write('b', LARGE);
    expect(await write('c', 'x')).toMatchObject(overQuota('journal_mb_per_day'));
    for (const command of [
      'rm b; touch c',
      'cat a > c',
      'sort -o c a',
      'find . > c',
      'find . -fprint c',
      'find . -name a -exec cp {} c ";"',
    ]) {
      expect([command, await codeOf(exec(command))]).toEqual([command, 'quota_exceeded']);
    }
    expect(await codeOf(exec('du -s * | sort -n; find . -name "*.log" -delete'))).toBe('ok');
    expect((await upload('memory/note.md', 10)).status).toBe(507);
    expect(await codeOf(exec('ls 2>/dev/null && rm b'))).toBe('ok');
    expect(await codeOf(user('other').write('c', 'x'))).toBe('ok');
    const again = await call('write_file', { path: 'a', content: LARGE }, { call_id: 'first' });
    expect(again).toEqual({ ...first, replayed: true });

    const read = () => call('read_file', { path: 'a' }, { call_id: 'read' });
    expect((await read()).for_llm).toContain(LARGE.slice(0, 10_000));
    expect(await read()).toMatchObject({
      truncated: true,
      for_llm: expect.stringContaining('not kept'),
    });

    await plane.gateway.stop();
    await plane.start(gatewayService);
    expect(await codeOf(write('c', 'x'))).toBe('quota_exceeded');
  });

  it("does not blame a tenant for a database's disk that is full", async () => {
    await plane.gateway.stop();
    await plane.start(gatewayService, { TOOLPLANE_DATABASE_DISK_MB: '1' });
    await eventually(async () =>
      expect((await user('other').write('c', 'x')).for_llm).toContain("database's disk is full"),
    );
  });
});
