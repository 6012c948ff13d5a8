import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import { tmpdir } from 'node:os';
import { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';

import { afterEach, beforeEach, describe, expect, it, jest } from '@jest/globals';
import fc from 'fast-check';

import { eraseUserFiles, locateWorkspace, measure, normalisePath, Workspace } from './index.ts';

let volume: string;
let workspace: Workspace;
let elsewhere: string;

const workspaceOf = (agentId: string, userId: string, teamName?: string) =>
  new Workspace(volume, locateWorkspace('key', { tenant: 'acme', agentId, userId, teamName }));
const read = async (path: string, from = workspace) => String(await from.readBytes(path, 1000));
const link = (target: string, path: string) => fs.symlinkSync(target, `${workspace.root}/${path}`);
const refusal = (cause: RegExp) => ({ code: 'tool_failed', message: expect.stringMatching(cause) });

beforeEach(async () => {
  volume = fs.mkdtempSync(`${tmpdir()}/workspace-`);
  workspace = workspaceOf('coder', 'u1', 'platform');
  await workspace.write('notes/a.txt', 'inside');
  elsewhere = `${workspace.root}-sibling`;
  fs.mkdirSync(elsewhere);
  fs.writeFileSync(`${elsewhere}/a.txt`, 'outside');
});
afterEach(() => fs.rmSync(volume, { recursive: true }));

it('has room for a writer that comes before the volume has a folder', async () => {
  const location = locateWorkspace('key', { tenant: 'acme', agentId: 'coder', userId: 'u1' });
  const first = new Workspace(`${volume}/new`, location);
  const spend = await first.spenderFor('a.txt', { isReplacing: true });
  await spend(1, () => fs.promises.writeFile(`${first.root}/a.txt`, 'x'));
  expect(await read('a.txt', first)).toBe('x');
});

it("removes an abandoned draft by the volume's clock, and none that is being written", async () => {
  const drafts = () =>
    fs
      .readdirSync(volume, { recursive: true, withFileTypes: true })
      .map((entry) => `${entry.parentPath}/${entry.name}`)
      .filter((path) => fs.statSync(path).isFile() && fs.readFileSync(path, 'utf8') === 'draft');
  const writeBeside = (other: () => Promise<unknown>) =>
    workspace.write('slow.txt', 'draft', { around: (publish) => other().then(publish) });

  const fastClock = jest.spyOn(Date, 'now').mockReturnValue(Date.now() + 86_400_000);
  await writeBeside(() => workspace.write('quick.txt', 'x')).finally(() => fastClock.mockRestore());
  expect(await read('slow.txt')).toBe('draft');

  fs.rmSync(`${workspace.root}/slow.txt`);
  const abandoned = writeBeside(() => {
    fs.utimesSync(drafts()[0]!, 1, 1);
    return workspace.write('quick.txt', 'y');
  });
  await expect(abandoned).rejects.toMatchObject({ code: 'conflict' });
});

describe('a folder that a command has closed to its owner', () => {
  // Permissions do not bind root.
  const user = process.geteuid();
  beforeEach(() => {
    if (user !== 0) return;
    execFileSync('chown', ['-R', '65534', volume]);
    process.seteuid(65_534);
  });
  afterEach(() => {
    process.seteuid(user);
    execFileSync('chmod', ['-R', 'u+rwx', volume]);
  });

  it('is opened, if it is the workspace', async () => {
    fs.chmodSync(workspace.root, 0o644);
    await expect(read('notes/a.txt')).rejects.toMatchObject(refusal(/permissions/));
    await workspace.ensure();
    expect(await read('notes/a.txt')).toBe('inside');
  });

  it.each([0o000, 0o300, 0o600])('is counted whole by walks at once, at mode %i', async (mode) => {
    const notes = `${workspace.root}/notes`;
    for (let count = 0; count < 200; count += 1) fs.mkdirSync(`${notes}/${count}`.padEnd(150, '_'));
    const walk = () => measure(volume, [workspace.root]);
    const whole = await walk();
    fs.chmodSync(notes, mode);
    for (let round = 0; round < 20; round += 1)
      expect(await Promise.all([walk(), walk(), walk()])).toEqual([whole, whole, whole]);
    expect(fs.statSync(notes).mode & 0o777).toBe(mode);
  });
});

describe('paths', () => {
  it('takes every spelling that stays inside', async () => {
    link('notes', 'relative');
    link(`${workspace.root}/notes/a.txt`, 'absolute');
    link('../notes/./a.txt', 'notes/up');
    link('/workspace/notes/', 'container');
    const paths = ['./notes//a.txt', 'x/../notes/a.txt', `${workspace.root}/notes/a.txt`];
    for (const path of [...paths, 'relative/a.txt', 'absolute', 'notes/up', 'container/a.txt']) {
      expect(await read(path)).toBe('inside');
      expect(await workspace.lockKey(path)).toBe(await workspace.lockKey('notes/a.txt'));
    }
  });

  it('refuses whatever leads outside, for every operation', async () => {
    link(elsewhere, 'folder');
    link(`${elsewhere}/a.txt`, 'file');
    link(`${elsewhere}/new.txt`, 'dangling');
    link(`${workspace.root}/..`, 'parent');
    link('../..', 'notes/up');
    const paths = ['../a.txt', `${elsewhere}/a.txt`, 'folder/a.txt', 'file', 'dangling'];
    for (const path of [...paths, 'parent/x', 'notes/up/x', 'team/../../x']) {
      const expected = refusal(/outside the workspace/);
      await expect(read(path)).rejects.toMatchObject(expected);
      await expect(workspace.write(path, 'x')).rejects.toMatchObject(expected);
      await expect(workspace.stat(path)).rejects.toMatchObject(expected);
      await expect(workspace.list(path, { offset: 0, limit: 9 })).rejects.toMatchObject(expected);
      await expect(workspace.workingDirectory(path)).rejects.toMatchObject(expected);
    }
    expect(fs.readdirSync(elsewhere)).toEqual(['a.txt']);
  });

  it('names the cause of other refusals', async () => {
    link('nothing', 'dangling');
    link('loop', 'loop');
    execFileSync('mkfifo', [`${workspace.root}/pipe`]);
    const causes = {
      dangling: /leads nowhere/,
      'dangling/a': /leads nowhere/,
      loop: /loop/,
      pipe: /not a regular file/,
      notes: /is a folder/,
      'notes/a.txt/b': /is a file/,
      'a\0b': /NUL/,
      ['n'.repeat(300)]: /too long/,
    };
    for (const [path, cause] of Object.entries(causes)) {
      await expect(read(path)).rejects.toMatchObject(refusal(cause));
      await expect(workspace.write(path, 'x')).rejects.toMatchObject(refusal(cause));
    }
  });

  it('reads a hard link only when all its names are inside', async () => {
    fs.linkSync(`${workspace.root}/notes/a.txt`, `${workspace.root}/twin`);
    fs.linkSync(`${elsewhere}/a.txt`, `${workspace.root}/stranger`);
    expect(await read('twin')).toBe('inside');
    await expect(read('stranger')).rejects.toMatchObject(refusal(/hard links/));
    await expect(workspace.appendInPlace('stranger', Buffer.from('x'))).rejects.toThrow(/hard/);
    await workspace.write('stranger', 'mine');
    expect(fs.readFileSync(`${elsewhere}/a.txt`, 'utf8')).toBe('outside');
  });

  it('stays inside while a folder and a link keep changing places', async () => {
    link(elsewhere, 'link');
    const swap = `const { renameSync } = require('fs'); console.log();
      for (;;) for (const name of ['notes', 'link']) {
        try { renameSync(name, 'swapped'); renameSync('swapped', name); } catch {}
      }`;
    const swapper = spawn(process.execPath, ['-e', swap], { cwd: workspace.root });
    await once(swapper.stdout, 'data');
    const seen = new Set<string>();
    try {
      for (let round = 0; round < 1500 || !seen.has('inside'); round += 1) {
        seen.add(await read('swapped/a.txt').catch((error) => error.code));
      }
      for (let round = 0; round < 40; round += 1) {
        await workspace.write('swapped/b.txt', 'x').catch((error) => seen.add(error.code));
      }
    } finally {
      swapper.kill();
      await once(swapper, 'exit');
    }
    expect([...seen].sort()).toEqual(['inside', 'tool_failed']);
    expect(fs.readdirSync(elsewhere)).toEqual(['a.txt']);
  });

  it('agrees with normalisePath, which policy rules use', async () => {
    const parts = fc.array(fc.constantFrom('a', 'b', '.', '..', ''), { minLength: 1 });
    const agrees = fc.asyncProperty(parts, fc.boolean(), async (names, isAbsolute) => {
      const path = [isAbsolute ? workspace.root : '.', ...names].join('/');
      const normal = normalisePath(path, workspace.root);
      const found = await workspace.resolve(path).catch((error) => error.code);
      expect(found).toBe(/^(\/|\.\.)/.test(normal) ? 'tool_failed' : normal);
    });
    await fc.assert(agrees, { seed: 1 });
  });
});

describe('writing', () => {
  it('changes nothing when a stream passes its cap or breaks', async () => {
    const tooLong = workspace.write('notes/a.txt', Readable.from(['123', '456']), { bytesMax: 5 });
    await expect(tooLong).rejects.toMatchObject({ code: 'too_large' });
    async function* broken() {
      yield 'half';
      throw new Error('cut off');
    }
    await expect(workspace.write('notes/a.txt', broken())).rejects.toThrow('cut off');
    expect(await read('notes/a.txt')).toBe('inside');
    expect(fs.readdirSync(`${workspace.root}.staging`)).toEqual([]);
  });

  it('writes through a link and keeps the mode', async () => {
    link('notes/a.txt', 'short');
    fs.chmodSync(`${workspace.root}/notes/a.txt`, 0o750);
    await workspace.write('short', 'new');
    expect(await read('notes/a.txt')).toBe('new');
    expect(fs.statSync(`${workspace.root}/notes/a.txt`).mode & 0o777).toBe(0o750);
  });

  it('copies, streams and removes', async () => {
    const other = workspaceOf('lead', 'u1');
    await workspace.copyTo(other, 'notes/a.txt', { as: 'in/b.txt' });
    expect(await text((await other.openRead('in/b.txt')).stream)).toBe('inside');
    expect([await other.remove('in/b.txt'), await other.remove('in/b.txt')]).toEqual([true, false]);
  });

  it('lets skills be read but not changed', async () => {
    fs.mkdirSync(`${workspace.skillsRoot}/pdf`, { recursive: true });
    fs.writeFileSync(`${workspace.skillsRoot}/pdf/SKILL.md`, 'steps');
    link('.skills/pdf', 'pdf');
    expect(await read('pdf/SKILL.md')).toBe('steps');
    for (const path of ['.skills/pdf/SKILL.md', 'pdf/SKILL.md', '.skills/new/a']) {
      await expect(workspace.write(path, 'x')).rejects.toMatchObject(refusal(/not changed/));
    }
    await expect(workspace.remove('pdf/SKILL.md')).rejects.toMatchObject(refusal(/not changed/));
  });
});

describe('owners', () => {
  it('gives ids that run together folders of their own', () => {
    const roots = [workspaceOf('ab', 'c'), workspaceOf('a', 'bc'), workspaceOf('a', '../bc')];
    expect(new Set(roots.map(({ root }) => root)).size).toBe(3);
  });

  it('shares team/ among members only', async () => {
    const member = workspaceOf('lead', 'u2', 'platform');
    await workspace.write('team/plan.md', 'shared');
    expect(await read('team/plan.md', member)).toBe('shared');
    expect(await member.lockKey('team/plan.md')).toBe(await workspace.lockKey('team/plan.md'));
    expect((await member.workingDirectory('team')).absolute).toBe(member.teamRoot);
    expect(fs.readFileSync(`${member.root}/team/plan.md`, 'utf8')).toBe('shared');
    await expect(read('team/plan.md', workspaceOf('lead', 'u2'))).rejects.toThrow(/outside/);
  });

  it("keeps a link in team/ from leading to a member's own files", async () => {
    fs.symlinkSync('../notes/a.txt', `${workspace.teamRoot}/relative`);
    fs.symlinkSync('/workspace/notes/a.txt', `${workspace.teamRoot}/absolute`);
    await expect(read('team/relative')).rejects.toThrow(/outside/);
    await expect(read('team/absolute')).rejects.toThrow(/outside/);
  });

  it("erases one user's workspaces and nothing that they link to", async () => {
    const [same, other] = [workspaceOf('lead', 'u1'), workspaceOf('coder', 'u2')];
    await Promise.all([same.write('a', 'x'), other.write('a', 'kept')]);
    link(other.root, 'theirs');
    fs.chmodSync(`${workspace.root}/notes`, 0o500);
    await eraseUserFiles(volume, 'key', { tenant: 'acme', userId: 'u1' });
    expect([workspace.root, same.root].filter(fs.existsSync)).toEqual([]);
    expect(await read('a', other)).toBe('kept');
  });
});
