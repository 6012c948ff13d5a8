import { execFileSync } from 'node:child_process';
import { randomBytes, randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { afterAll, beforeAll, describe, expect, it } from '@jest/globals';
import { Keeper, Visits } from '#checkpoints';
import { connect } from '#client';
import { ConfigCache } from '#config-cache';
import { PACKAGE_ROOT } from '#contracts';
import { mcpManagerService } from '#services/mcp-manager';
import { secureCliExecService } from '#services/secure-cli-exec';
import { gatewayService } from '#services/tool-gateway';
import { eventually, type Plane, startPlane, TestClock } from '#testing';
import { workspaceOf } from '#tool-kit';
import { measure } from '#workspace';
import { CheckpointPruner } from '../../services/tool-gateway/src/hosted/undo/checkpoint-pruner.ts';
import { Undo } from '../../services/tool-gateway/src/hosted/undo/undo.ts';

const MIB = 1024 ** 2;
const FILE_SERVER = path.join(
  PACKAGE_ROOT,
  'node_modules/@modelcontextprotocol/server-filesystem/dist/index.js',
);
const secret = `made-up-${randomUUID()}`;
const agents = { coder: {} };
const clock = new TestClock();
let plane: Plane;
let urls: string[];

beforeAll(async () => {
  plane = await startPlane({
    clock,
    services: [secureCliExecService, mcpManagerService],
    config: {
      tenants: {
        acme: {
          agents,
          scrub_values: [secret],
          undo: { max_file_mb: 1 },
          custom_tools: [
            {
              name: 'get_stamp',
              description: 'Stamps.',
              parameters: { type: 'object', properties: {} },
              command: 'echo stamp > stamp.txt',
            },
          ],
          mcp_servers: {
            disk: {
              transport: 'stdio',
              command: process.execPath,
              args: [fs.realpathSync(FILE_SERVER), '.'],
              agent_grants: { coder: {} },
            },
          },
        },
        other: { agents },
        small: { agents, quotas: { workspace_disk_mb: 8 } },
      },
    },
  });
  urls = [plane.gateway.httpUrl!, (await plane.start(gatewayService)).httpUrl!];
});
afterAll(() => plane?.stop());

/** Every entry with its mode and its content or target. */
function stateOf(folder: string | Buffer): Record<string, unknown> {
  const entries = fs.readdirSync(folder, 'buffer').map((name) => {
    const inner = Buffer.concat([Buffer.from(folder), Buffer.from('/'), name]);
    const stats = fs.lstatSync(inner);
    const read = stats.isSymbolicLink() ? fs.readlinkSync : fs.readFileSync;
    return [
      name.toString('latin1'),
      [stats.mode, stats.isDirectory() ? stateOf(inner) : read(inner, 'latin1')],
    ];
  });
  return Object.fromEntries(entries);
}

/** A new user's workspace, whose requests go to the two gateways in turn. */
async function newUser(tenant = 'acme', user_id: string = randomUUID()) {
  const context = { agent_id: 'coder', user_id };
  const key = plane.keys[tenant]!.api_key;
  const snapshot = await plane.gateway.get(ConfigCache).snapshot(tenant);
  const { root } = workspaceOf(plane.env.TOOLPLANE_WORKSPACE_ROOT, snapshot, 'coder', user_id);
  let sent = 0;
  const post = async (route: string, body: object) =>
    (
      await plane.http('POST', `/v1/${route}`, {
        key,
        body: { context, ...body },
        url: urls[sent++ % 2],
      })
    ).body;
  const call = (tool: string, args: object, more = {}) =>
    post('tools/call', { tool, args, ...more });
  async function ok(tool: string, args: object): Promise<string> {
    const result = await call(tool, args);
    expect(result.error).toBeUndefined();
    return result.call_id;
  }
  const admin = async (route: string) =>
    (await plane.http('GET', `/v1/admin/tenants/${tenant}/calls/${route}`)).body;
  return {
    context,
    key,
    root,
    place: plane.gateway.get(Undo).placeOf(snapshot, context),
    post,
    call,
    ok,
    admin,
    write: (file: string, content: string) => ok('write_file', { path: file, content }),
    run: (command: string) => ok('exec', { command }),
    restore: (before_call_id: string, more = {}) =>
      post('workspace/restore', { before_call_id, ...more }),
    list: async () => (await post('workspace/checkpoints', {})).items,
    put(file: string, content: string | Buffer) {
      fs.mkdirSync(path.dirname(`${root}/${file}`), { recursive: true });
      fs.writeFileSync(`${root}/${file}`, content);
    },
    state: () => stateOf(root),
  };
}

const told = ({ files }: any): string[] => files.map((file: any) => `${file.change} ${file.path}`);

describe('a restore', () => {
  it('changes no more than the dry run whose plan it is given', async () => {
    const user = await newUser();
    const id = await user.write('a', 'one');
    const planNow = async () => (await user.restore(id, { dry_run: true })).plan;
    for (const [file, content] of [
      ['a', 'edited again'],
      ['b', 'new'],
    ] as const) {
      const if_plan = await planNow();
      await user.write(file, content);
      const before = user.state();
      expect((await user.restore(id, { if_plan })).error.code).toBe('conflict');
      expect(user.state()).toEqual(before);
    }
    expect((await user.restore(id, { if_plan: '' })).error.code).toBe('conflict');
    const restored = await user.restore(id, { if_plan: await planNow() });
    expect(told(restored.changes)).toEqual(['deleted a', 'deleted b']);
  });

  it("undoes a command's work in full, is journalled, and can be undone", async () => {
    const user = await newUser();
    await user.run(
      'mkdir -p src empty; echo a > src/a; echo b > b; echo k > key; chmod 600 key; ln -s src/a link; echo t > turns',
    );
    fs.writeFileSync(
      Buffer.concat([Buffer.from(`${user.root}/`), Buffer.of(0xff, 0x0a)]),
      'odd name',
    );
    const before = user.state();
    const id = await user.run(
      'rm src/a link turns; rmdir src empty; mkdir turns; echo n > turns/n; echo c > b; chmod 755 key; echo s > src',
    );
    const after = user.state();
    expect(told((await user.admin(id)).changes)).toEqual(
      expect.arrayContaining([
        'modified b',
        'deleted empty/',
        'modified key',
        'deleted link',
        'deleted src/a',
        'added turns/n',
      ]),
    );

    const preview = await user.restore(id, { dry_run: true });
    expect(user.state()).toEqual(after);
    const restored = await user.restore(id, { call_id: 'the-restore' });
    expect(restored.changes).toEqual(preview.changes);
    expect(user.state()).toEqual(before);
    expect(await user.admin('the-restore')).toMatchObject({
      call: { tool: 'workspace.restore', outcome: 'ok' },
      changes: restored.changes,
    });

    await user.restore('the-restore');
    expect(await user.restore(id, { call_id: 'the-restore' })).toEqual(restored);
    expect(user.state()).toEqual(after);
    const git = ['--git-dir', `${user.root}.undo`, 'cat-file', '--batch-all-objects', '--batch'];
    expect(execFileSync('git', git, { encoding: 'latin1' })).toContain('odd name');
  });

  it('goes back to before any call, of whatever kind', async () => {
    const user = await newUser();
    const patch =
      '*** Begin Patch\n*** Delete File: deep/er/a.txt\n*** Add File: p.txt\n+p\n*** End Patch';
    const upload = async () => {
      const url = `${urls[0]}/v1/files/in/up.bin?agent_id=coder&user_id=${user.context.user_id}`;
      await fetch(url, {
        method: 'PUT',
        body: 'sent',
        headers: { authorization: `Bearer ${user.key}` },
      });
      return (await user.list())[0].call_id;
    };
    await user.write('first.txt', '1');
    const history: [string, unknown][] = [];
    for (const step of [
      () => user.write('deep/er/a.txt', 'one'),
      () => user.ok('read_file', { path: 'first.txt' }),
      () => user.ok('edit', { path: 'deep/er/a.txt', old_string: 'one', new_string: 'two' }),
      () => user.ok('run_code', { code: 'await tools.exec({ command: "echo s > s" })' }),
      () => user.run('echo x > x; ln -s first.txt link'),
      () => user.write('link', 'through the link'),
      () => user.ok('get_stamp', {}),
      () => user.ok('mcp_disk__write_file', { path: 'x', content: 'by a server' }),
      upload,
      () => user.ok('apply_patch', { patch }),
    ]) {
      const state = user.state();
      history.push([await step(), state]);
    }
    expect((await user.list()).slice(0, 5).map(({ changes }: any) => told(changes))).toEqual([
      ['deleted deep/er/a.txt', 'added p.txt'],
      ['added in/up.bin'],
      ['modified x'],
      ['added stamp.txt'],
      ['modified first.txt'],
    ]);
    for (const [id, state] of [...history, ...history.toReversed()]) {
      expect((await user.restore(id)).error).toBeUndefined();
      expect(user.state()).toEqual(state);
    }
  });

  it("takes no checkpoint for a server's tool that only reads", async () => {
    const user = await newUser();
    await user.write('a', 'a');
    const before = await user.list();
    user.put('b', 'b');
    await user.ok('mcp_disk__read_text_file', { path: 'a' });
    expect(await user.list()).toEqual(before);
  });

  it("covers a repository's working files, and leaves alone what it does not cover", async () => {
    const user = await newUser();
    const files = {
      '.git/HEAD': 'old',
      '.gitignore': '*',
      '.gitattributes': '* text eol=lf ident',
      'a.txt': '$Id: 1 $\r\n',
    };
    for (const [name, content] of Object.entries(files)) user.put(`repo/${name}`, content);
    user.put('shrinks', Buffer.alloc(MIB + 1));
    const id = await user.run('rm repo/a.txt; echo new > repo/.git/HEAD; echo small > shrinks');
    user.put('app/node_modules/x.js', 'x');
    user.put('app/index.js', 'x');
    user.put('large', Buffer.alloc(MIB + 1));

    const { not_covered } = await user.restore(id);
    expect(not_covered.map((left: any) => left.path).sort()).toEqual([
      'app/node_modules/',
      'large',
      'repo/.git/',
      'shrinks',
    ]);
    const read = (file: string) => fs.readFileSync(`${user.root}/${file}`, 'utf8');
    expect(['repo/a.txt', 'repo/.git/HEAD', 'shrinks'].map(read)).toEqual([
      files['a.txt'],
      'new\n',
      'small\n',
    ]);
    expect(fs.readdirSync(`${user.root}/app`)).toEqual(['node_modules']);
    expect((await user.call('write_file', { path: 'large', content: '' })).for_llm).toMatch(
      /No checkpoint.*too large/,
    );
  });

  it('keeps an ignored folder that was renamed, whose files were never saved', async () => {
    const user = await newUser();
    user.put('repo/.git/refs/main', 'the only copy');
    const id = await user.run('mkdir aside; mv repo/.git aside/old; echo new > aside/new');
    const { changes, not_covered } = await user.restore(id);
    expect(told(changes)).toEqual(['deleted aside/new']);
    expect(not_covered).toContainEqual({
      path: 'aside/old/',
      reason: 'it is the ignored folder repo/.git, renamed',
    });
    expect(fs.readFileSync(`${user.root}/aside/old/refs/main`, 'utf8')).toBe('the only copy');
  });

  it('opens what a command closed to its owner, and closes it again when undone', async () => {
    const user = await newUser();
    for (const file of ['a/b/kept', 'a/b/gone']) user.put(file, 'old');
    const before = user.state();
    const id = await user.run(
      'rm a/b/gone; mkdir -p n/m; touch n/m/x; chmod 0 a/b/kept n/m n; chmod 644 a/b a',
    );
    const { call_id, not_covered } = await user.restore(id);
    expect([user.state(), not_covered]).toEqual([before, []]);
    expect((await user.restore(call_id)).error).toBeUndefined();
    const modeOf = (name: string) => fs.statSync(`${user.root}/${name}`).mode & 0o777;
    expect(['a', 'n'].map(modeOf)).toEqual([0o644, 0]);
    await user.restore(id);
    expect(user.state()).toEqual(before);
  });

  it('takes its earlier steps back when a later one fails', async () => {
    const user = await newUser();
    for (const file of ['a/deleted', 'changed', 'team/own']) user.put(file, 'old');
    const id = await user.run('rm a/deleted team/own; rmdir a team; echo new | tee added changed');
    // No scan sees the link that a team's member gets, so it is in the way of the last steps.
    fs.symlinkSync(`${user.root}.team`, `${user.root}/team`);
    const state = user.state();
    expect((await user.restore(id)).error.message).toMatch(/Nothing was restored.*team/);
    expect(user.state()).toEqual(state);
  });

  it('follows no link out of the workspace', async () => {
    const [user, neighbour] = [await newUser(), await newUser()];
    await neighbour.write('a', "the neighbour's");
    await user.write('folder/a', 'mine');
    const id = await user.run(`rm folder/a; rmdir folder`);
    fs.symlinkSync(neighbour.root, `${user.root}/folder`);
    fs.linkSync(`${neighbour.root}/a`, `${user.root}/hard`);
    const { call_id, not_covered } = await user.restore(id);
    expect(fs.readFileSync(`${user.root}/folder/a`, 'utf8')).toBe('mine');
    expect(fs.readFileSync(`${neighbour.root}/a`, 'utf8')).toBe("the neighbour's");
    expect(not_covered).toMatchObject([{ path: 'hard' }]);
    expect((await user.admin(`${call_id}/diff`)).diff).not.toContain("neighbour's");
  });

  it('changes nothing if a part is damaged, and is taken back if its gateway died', async () => {
    const user = await newUser();
    await user.run('echo a > a; echo z > z');
    const id = await user.run('rm a z; echo m > m');
    const state = user.state();
    const store = `${user.root}.undo`;
    const object = execFileSync('git', ['--git-dir', store, 'hash-object', '--stdin'], {
      input: 'z\n',
    })
      .toString()
      .trim();
    fs.writeFileSync(`${store}/objects/${object.slice(0, 2)}/${object.slice(2)}`, 'damaged');
    expect((await user.restore(id)).error.message).toMatch(/Nothing was restored.*damaged/);
    expect(user.state()).toEqual(state);

    fs.writeFileSync(
      `${store}/restoring`,
      JSON.parse(fs.readFileSync(`${store}/calls/3`, 'utf8')).before,
    );
    fs.writeFileSync(`${store}/turns/sole.dead`, '');
    fs.utimesSync(`${store}/turns/sole.dead`, 0, 0);
    user.put('a', 'a\n');
    fs.rmSync(`${user.root}/m`);
    await user.run('true');
    expect(user.state()).toEqual(state);
  });

  it('is refused while a command runs, in the foreground or the background', async () => {
    const user = await newUser();
    const id = await user.write('a', '1');
    const running = await user.call(
      'exec',
      { command: 'touch started; sleep 600' },
      { wait_ms: 0 },
    );
    await eventually(() => expect(fs.existsSync(`${user.root}/started`)).toBe(true));
    expect((await user.restore(id)).error.code).toBe('conflict');
    await user.post('calls/cancel', { call_id: running.call_id });
    await eventually(async () =>
      expect(told((await user.admin(running.call_id)).changes)).toEqual(['added started']),
    );

    const { process_id } = (await user.call('exec', { command: 'sleep 600', background: true }))
      .structured;
    expect((await user.restore(id)).error.code).toBe('conflict');
    await user.ok('process', { action: 'stop', process_id });
    await eventually(async () => expect((await user.restore(id)).error).toBeUndefined());
    expect(user.state()).toEqual({});
  });

  it("reaches no other user's or tenant's checkpoints", async () => {
    const user = await newUser();
    const ids = [await user.write('a', '1'), await user.ok('read_file', { path: 'a' })];
    for (const stranger of [await newUser(), await newUser('other', user.context.user_id)]) {
      expect(await stranger.list()).toEqual([]);
      await stranger.write('own', '1');
      for (const id of ids) expect((await stranger.restore(id)).error.code).toBe('not_found');
    }
    expect((await user.restore('')).error.code).toBe('bad_request');
    expect((await user.call('workspace.restore', { before_call_id: ids[0] })).error.code).toBe(
      'unknown_tool',
    );
  });
});

describe("a call's changes", () => {
  it('are shown to an administrator, scrubbed', async () => {
    const user = await newUser();
    user.put('settings', `one\nvalue ${secret}\n`);
    const id = await user.run('echo two >> settings');
    expect((await user.admin(`${id}/diff`)).diff).toBe(
      'diff --git a/settings b/settings\n--- a/settings\n+++ b/settings\n@@ -1,2 +1,3 @@\n one\n value [REDACTED]\n+two\n',
    );
  });

  it('are told apart in a workspace that is too large to scan twice', async () => {
    const user = await newUser();
    for (let index = 0; index <= 2_000; index += 1) user.put(`many/${index}`, '');
    const ids = [
      await user.run('rm many/7'),
      await user.write('note', '1'),
      await user.run('echo 1 > many/8'),
    ];
    const changes = await Promise.all(ids.map(async (id) => told((await user.admin(id)).changes)));
    expect(changes).toEqual([['deleted many/7'], ['added note'], ['modified many/8']]);
  });
});

it('is in the command line and the client', async () => {
  const user = await newUser();
  const id = await user.write('a', '1');
  expect((await plane.cli(['undo', id, '--dry-run', '--tenant', 'acme'])).stdout).toMatch(
    /deleted +a\nWould restore 1 path/,
  );
  expect(Object.keys(user.state())).toEqual(['a']);
  const { stdout } = await plane.cli(['undo', id, '--tenant', 'acme']);
  expect(user.state()).toEqual({});

  const client = await connect({ url: urls[1], key: user.key });
  const [latest] = await client.listCheckpoints(user.context);
  expect(stdout).toContain(`toolplane undo ${latest!.call_id}`);
  await client.restore(latest!.call_id, user.context);
  expect(Object.keys(user.state())).toEqual(['a']);
});

describe('checkpoints', () => {
  it('keep to a quarter of the quota, oldest out first, and say when there is no room', async () => {
    const user = await newUser('small');
    const ids: string[] = [];
    for (let round = 0; round < 16; round += 1)
      ids.push(await user.write('a', randomBytes(200_000).toString('hex')));
    expect((await measure(user.root, [`${user.root}.undo`])).bytes).toBeLessThan(2.1 * MIB);
    expect((await user.restore(ids[0]!)).error.code).toBe('not_found');
    expect((await user.restore(ids.at(-1)!)).changes.count).toBe(1);

    user.put('large', randomBytes(3 * MIB));
    expect((await user.call('exec', { command: 'rm large' })).for_llm).toMatch(
      /No checkpoint was taken of large.*no room/,
    );
  });

  it('let a call run if the store is broken, and the result says so', async () => {
    const user = await newUser();
    user.put('a', '1');
    fs.writeFileSync(`${user.root}.undo`, '');
    expect((await user.call('exec', { command: 'echo ran' })).for_llm).toMatch(
      /ran\n[^]*No checkpoint was taken/,
    );
    fs.rmSync(`${user.root}.undo`);
  });

  it("give up before a call's deadline, and let it run", async () => {
    const user = await newUser();
    // Large enough to be read off the thread, so the scan cannot end before a timer fires.
    for (const name of 'abcdefgh') user.put(name, randomBytes(MIB));
    const keeper = new Keeper(plane.gateway.get(Visits), clock);
    const change = { callId: 'late', tool: 'exec', deadlineMs: 0 };
    expect(await keeper.around(user.place, change, async () => 'ran')).toEqual({
      value: 'ran',
      warning: expect.stringMatching(/No checkpoint was taken.*took too long/),
    });
    await user.restore(await user.run('rm a h'));
    expect(fs.readdirSync(user.root)).toHaveLength(8);
  });

  it('go with erasure', async () => {
    const user = await newUser();
    const id = await user.write('a', '1');
    await plane.http('POST', '/v1/admin/tenants/acme/erasures', {
      body: { user_id: user.context.user_id },
    });
    expect(await user.list()).toEqual([]);
    expect((await user.admin(id)).changes).toBeUndefined();
    expect(fs.existsSync(path.dirname(user.root))).toBe(false);
  });

  it('expire, and what a replica remembers of them does no harm', async () => {
    const user = await newUser();
    const old = await user.run('echo stays > a; echo goes > b');
    await user.run('rm b');
    await user.run('true');
    clock.advance(7 * 24 * 3_600_000 + 1);
    expect((await user.restore(old)).error.code).toBe('not_found');
    await eventually(async () => {
      await plane.gateway.get(CheckpointPruner).prune();
      expect(fs.readdirSync(`${user.root}.undo/objects`)).toEqual([]);
    });
    await user.restore(await user.run('rm a'));
    expect(fs.readFileSync(`${user.root}/a`, 'utf8')).toBe('stays\n');
  });
});
