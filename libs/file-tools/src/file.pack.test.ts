import { generateKeyPairSync } from 'node:crypto';
import fs from 'node:fs';
import { tmpdir } from 'node:os';

import { afterEach, beforeEach, describe, expect, it } from '@jest/globals';
import iconv from 'iconv-lite';

import { makeSnapshot } from '#config';
import { Fault } from '#contracts';
import { Scrubber } from '#scrubber';
import { bindPack } from '#tool-kit';
import { markCommand } from '#workspace';

import { changeFile, rewrite } from './file-access.ts';
import type { SharedLock } from './file-locks.ts';
import { CommandWriters, FileLocks, filePack } from './index.ts';
import { depsWith } from './testing/deps.ts';
import { toolCaller } from './testing/tool-caller.ts';

const token = `ghp_${'a1B2c3D4e'.repeat(4)}`;
const registered = 'plain words nobody would suspect';
const scrubber = new Scrubber([registered]);
const deps = depsWith(scrubber);
const runner = bindPack(filePack, deps);
const snapshot = makeSnapshot({
  config: {
    agents: {
      coder: {},
      reader: { sandbox: { workspace_access: 'ro' } },
      blind: { sandbox: { workspace_access: 'none' } },
    },
  },
});

let volume: string;
let agent: ReturnType<typeof toolCaller>;
const save = (path: string, content: string | Uint8Array) => agent.workspace.write(path, content);
const saved = (path: string) => fs.readFileSync(`${agent.workspace.root}/${path}`);
const replicaWith = (lock: SharedLock) => {
  const replica = bindPack(filePack, { ...deps, locks: new FileLocks(lock) });
  return toolCaller([replica], { volume, snapshot });
};

beforeEach(() => {
  volume = fs.mkdtempSync(`${tmpdir()}/file-tools-`);
  agent = toolCaller([runner], { volume, snapshot, scrubber });
});
afterEach(() => fs.rmSync(volume, { recursive: true }));

/** Every page as the model gets it, after the gateway's own scrubbing. */
async function readAll(path: string, limit?: number) {
  const pages: string[] = [];
  for (let next = {}; next;) {
    const page = await agent.call('read_file', { path, limit, ...next });
    pages.push(scrubber.text(page.forLlm).text);
    next = page.structured?.next;
  }
  return pages;
}

describe('files as people save them', () => {
  const text = 'Grüße – “café”\r\nsecond line\r\nend';
  const edited = 'Grüße – “café”\r\nnew €\r\nlines\r\nend';
  const savedAs = [
    ['utf-8', false],
    ['utf-8', true],
    ['utf-16le', true],
    ['utf-16le', false],
    ['utf-16be', true],
    ['windows-1252', false],
  ] as const;

  const shown = (charset: string) =>
    charset === 'utf-8'
      ? text
      : `${text}\n\n[Read as ${charset}. If that looks wrong, give encoding.]`;

  it.each(savedAs)('reads, edits and appends to %s (BOM: %s)', async (charset, addBOM) => {
    await save('a.txt', iconv.encode(text, charset, { addBOM }));
    expect(await agent.text('read_file', { path: 'a.txt' })).toBe(shown(charset));
    const change = { old_string: '”\nsecond line', new_string: '”\nnew €\nlines' };
    await agent.call('edit', { path: 'a.txt', ...change });
    await agent.call('write_file', { path: 'a.txt', content: ' é', append: true });
    expect(saved('a.txt')).toEqual(iconv.encode(`${edited} é`, charset, { addBOM }));
  });

  it.each(savedAs)('pages a long file in %s (BOM: %s)', async (charset, addBOM) => {
    await save('a.txt', iconv.encode(`${'ascii\n'.repeat(60_000)}${text}`, charset, { addBOM }));
    expect(await agent.text('read_file', { path: 'a.txt', offset: 60_000 })).toBe(shown(charset));
  });

  it('refuses a character that Latin-1 lacks, and binary files', async () => {
    await save('a.txt', Buffer.from('café', 'latin1'));
    const edit = { path: 'a.txt', old_string: 'café', new_string: '日本' };
    expect(await agent.text('edit', edit)).toMatch(/windows-1252, which has no "日"/);
    await save('a.png', Buffer.from('89504e470d0a1a0a0000000d49484452', 'hex'));
    expect(await agent.text('read_file', { path: 'a.png' })).toMatch(/not a text file/);
  });

  it.each([
    ['gbk', 'gb18030', 'id,姓名,城市\n1,张三,北京\n2,李四,上海\n', '北京', '广州'],
    ['gbk', 'gb18030', '// 初始化数据库的连接\nint open_the_pool(void);\n', '连接', '缓存'],
    // The second byte of 表 is a backslash.
    ['shift_jis', 'shift_jis', 'これは表示のテストです。 C:\\tmp\n', '\\', '/'],
    ['cp1251', 'windows-1251', 'Привет, мир! Это тестовый файл.\n', 'мир', 'дом'],
    ['cp1252', 'windows-1252', 'Il file non è corretto, però più tardi\n', 'però', 'perché'],
    ['cp1252', 'windows-1252', 'Él llegó a Cádiz mañana, 20°C', 'mañana', 'ayer'],
    ['utf16be', 'utf-16be', '1,2\n3,4\n', '3', '5'],
  ])('tells %s by its content, and names it %s', async (saving, encoding, content, from, to) => {
    await save('a', iconv.encode(content, saving));
    const read = await agent.call('read_file', { path: 'a' });
    expect(read.forLlm.slice(0, content.length)).toBe(content);
    expect(read.structured).toEqual({ encoding });
    const edit = await agent.text('edit', { path: 'a', old_string: from, new_string: to });
    expect(edit).toContain(encoding);
    expect(saved('a')).toEqual(iconv.encode(content.replace(from, to), saving));
  });

  it('takes the encoding that it is given', async () => {
    const file = { path: 'a', encoding: 'IBM437' };
    await agent.call('write_file', { ...file, content: '╔═╗' });
    await agent.call('write_file', { ...file, content: 'é', append: true });
    await agent.call('edit', { ...file, old_string: '═', new_string: '╦' });
    expect(saved('a')).toEqual(iconv.encode('╔╦╗é', 'cp437'));
    expect(await agent.text('read_file', file)).toBe('╔╦╗é\n\n[Read as ibm437.]');
    for (const encoding of ['klingon', 'base64', 'constructor']) {
      expect(await agent.text('read_file', { ...file, encoding })).toMatch(/is not known/);
    }
  });

  it('lets no encoding disguise a secret', async () => {
    await save('narrow', `${token}\n`);
    await save('wide', Buffer.from(`\uFEFF${token}\n`, 'utf16le'));
    const read = (path: string, encoding: string) => agent.text('read_file', { path, encoding });
    expect(await read('narrow', 'utf-16')).toBe(`${token}\n\n[Read as utf-8.]`);
    expect(await read('wide', 'latin1')).toBe(`${token}\n\n[Read as utf-16le.]`);
  });

  it('appends in the encoding that a large file shows only in its middle', async () => {
    const ascii = 'ascii\n'.repeat(500_000);
    await save('a', Buffer.from(`${ascii}café\n${ascii}`, 'latin1'));
    await agent.call('write_file', { path: 'a', content: 'thé', append: true });
    expect(saved('a').subarray(-4)).toEqual(Buffer.from('\nthé', 'latin1'));
  });

  it('finds accents that were saved apart from their letters', async () => {
    await save('a', 'un café'.normalize('NFD'));
    await agent.call('edit', { path: 'a', old_string: 'café', new_string: 'thé' });
    expect(String(saved('a'))).toBe('un thé');
  });

  it('never splits a character', async () => {
    await save('a', '😀');
    const edit = await agent.text('edit', { path: 'a', old_string: '\uD83D', new_string: 'x' });
    const write = await agent.text('write_file', { path: 'a', content: '\uDE00' });
    for (const answer of [edit, write]) expect(answer).toMatch(/lone surrogate/);
    expect(String(saved('a'))).toBe('😀');
  });

  it.each([
    ['Shot at 9.41\u202FAM.txt', 'Shot at 9.41 AM.txt', '"Shot at 9.41\\u202fAM.txt"'],
    ['cafe\u0301/menu', 'café/menu', '"cafe\\u0301/menu"'],
    ['Ann’s – notes', "ann's - notes", '"Ann’s – notes"'],
    ['src/report.txt', 'src/reprot.txt', '"src/report.txt"'],
  ])('suggests %j for %j', async (name, path, suggestion) => {
    await save(name, 'text');
    const answer = `No file at ${path}. Did you mean ${suggestion}?`;
    expect(await agent.text('read_file', { path })).toBe(answer);
    expect(await agent.text('edit', { path, old_string: 'a', new_string: 'b' })).toBe(answer);
  });

  it('keeps a damaged byte in a UTF-8 file', async () => {
    const bytes = (word: string) => Buffer.concat([Buffer.from(`é 💀 ${word} `), Buffer.of(0xff)]);
    await save('a.log', bytes('ü'));
    await agent.call('edit', { path: 'a.log', old_string: 'ü', new_string: 'ö' });
    expect(saved('a.log')).toEqual(bytes('ö'));
  });
});

describe('pages', () => {
  it('names the next offset, and the end', async () => {
    await save('a.txt', 'one\ntwo\nthree\n');
    expect(await agent.text('read_file', { path: 'a.txt', offset: 1, limit: 1 })).toBe(
      'two\n\n[The file goes on. Read on with offset=2.]',
    );
    expect(await agent.text('read_file', { path: 'a.txt', offset: 9 })).toMatch(/after 3 lines/);
  });

  it.each([2, 20, 38])('hides a secret that a long line cuts after %i characters', async (cut) => {
    for (const secret of [token, `${registered}      `]) {
      await save('a.txt', `${'. '.repeat((50_000 - cut) / 2)}${secret} .`);
      const shown = (await readAll('a.txt')).map((page) => page.split('\n')[0]).join('');
      expect(shown.replaceAll('[REDACTED]', '')).toMatch(/^[. ]+$/);
    }
  });

  it('hides a value on the line after its name', async () => {
    await save('a.yaml', 'env:\n- name: DB_PASSWORD\n  value: tr0ub4dor93x\nport: 1\n');
    expect((await readAll('a.yaml', 1)).join()).not.toMatch(/tr0ub4dor/);
    const page = await agent.call('read_file', { path: 'a.yaml', offset: 2, limit: 1 });
    expect(page.redactions).toBe(1);
  });

  it('hides every line of a private key, read one at a time', async () => {
    const { privateKey } = generateKeyPairSync('ec', { namedCurve: 'secp384r1' });
    const key = String(privateKey.export({ type: 'pkcs8', format: 'pem' }));
    await save('key.pem', `before\n${key}after\n`);
    const shown = (await readAll('key.pem', 1)).join();
    expect(
      key
        .split('\n')
        .slice(1, -2)
        .filter((line) => shown.includes(line)),
    ).toEqual([]);
    expect(shown).toMatch(/^before[^]*after/);
  });

  it('lists a large folder in order, from any offset', async () => {
    await save('many/sub/a', 'abc');
    const name = (index: number) => `f${String(index).padStart(5, '0')}`;
    const { root } = agent.workspace;
    for (let index = 0; index < 21_000; index += 1) {
      fs.linkSync(`${root}/many/sub/a`, `${root}/many/${name(index)}`);
    }
    expect(await agent.text('list_files', { path: 'many' })).toMatch(/21001 entries.*offset=1000/);
    expect(await agent.text('list_files', { path: 'many', offset: 20_999 })).toBe(
      '[FILE] f20999 (3 bytes)\n[DIR]  sub/',
    );
  }, 60_000);

  it('says when there is nothing to list', async () => {
    expect(await agent.call('list_files')).toEqual({ forLlm: '[The folder is empty.]' });
    expect((await agent.call('list_files', { path: 'no' })).error).toBeUndefined();
    expect((await agent.call('list_files', { path: '..' })).error?.code).toBe('tool_failed');
  });
});

describe('[REDACTED]', () => {
  const original = `PORT=1\nGITHUB_TOKEN=${token}\n`;

  it('never takes the place of a secret', async () => {
    await save('.env', original);
    const content = 'PORT=2\nGITHUB_TOKEN=[REDACTED]\n';
    const answers = [
      await agent.text('write_file', { path: '.env', content }),
      await agent.text('edit', { path: '.env', old_string: token, new_string: '[REDACTED]' }),
      await agent.text('edit', { path: '.env', old_string: '=[REDACTED]', new_string: '=' }),
    ];
    for (const answer of answers) expect(answer).toMatch(/\[REDACTED\].*secret/);
    expect(String(saved('.env'))).toBe(original);
  });

  it('does not do so deep in a long file either', async () => {
    const lines = 'a line\n'.repeat(40_000);
    await save('.env', lines + original + lines);
    const edit = { path: '.env', old_string: token, new_string: '[REDACTED]' };
    expect(await agent.text('edit', edit)).toMatch(/holds a real secret/);
  });

  it('may be written as text, and a secret may be changed', async () => {
    await save('.env', original);
    const results = [
      await agent.call('write_file', { path: 'doc.md', content: 'You will see [REDACTED].' }),
      await agent.call('edit', { path: '.env', old_string: 'PORT=1', new_string: '# [REDACTED]' }),
      await agent.call('edit', { path: '.env', old_string: token, new_string: 'rotated' }),
    ];
    expect(results.filter(({ error }) => error)).toEqual([]);
    expect(String(saved('.env'))).toBe('# [REDACTED]\nGITHUB_TOKEN=rotated\n');
  });
});

describe('changes', () => {
  it('loses none of many concurrent edits and appends', async () => {
    const numbers = Array.from({ length: 15 }, (_, index) => index);
    await save('a.txt', numbers.map((number) => `<${number}>`).join(''));
    fs.symlinkSync('a.txt', `${agent.workspace.root}/link`);
    await Promise.all(
      numbers.flatMap((number) => [
        agent.call('edit', { path: 'a.txt', old_string: `<${number}>`, new_string: 'x' }),
        agent.call('write_file', { path: 'link', content: 'y', append: true }),
      ]),
    );
    expect(String(saved('a.txt'))).toBe('x'.repeat(15) + 'y'.repeat(15));
  });

  it('loses no append when two replicas both believe that they hold the lock', async () => {
    const replicas = [agent, replicaWith((_key, work) => work())];
    const lines = Array.from({ length: 60 }, (_, index) => `${index}\n`);
    const outputs = await Promise.all(
      lines.map((content, index) =>
        replicas[index % 2]!.call('write_file', { path: 'log', content, append: true }),
      ),
    );
    const acknowledged = lines.filter((_, index) => !outputs[index]!.error);
    expect(
      String(saved('log'))
        .split(/(?<=\n)/)
        .sort(),
    ).toEqual(acknowledged.sort());
  });

  it('reports a change as made when its lock cannot be given back', async () => {
    const cutOff = replicaWith(async (_key, work) => {
      await work();
      throw new Fault('unavailable', 'The database is unavailable.');
    });
    const output = await cutOff.call('write_file', { path: 'log', content: '#', append: true });
    expect([output.error, String(saved('log'))]).toEqual([undefined, '#']);
  });

  it('starts again when a command changes the file meanwhile', async () => {
    await save('a.txt', 'first');
    const { signal } = new AbortController();
    const context = {
      workspace: agent.workspace,
      snapshot,
      signal,
      caller: { context: {} } as never,
    };
    await changeFile({ path: 'a.txt', change: 'replace' }, context, deps, () =>
      rewrite('a.txt', context, deps, (bytes) => {
        if (String(bytes) === 'first')
          fs.appendFileSync(`${agent.workspace.root}/a.txt`, ' second');
        return Buffer.from(`${String(bytes)} third`);
      }),
    );
    expect(String(saved('a.txt'))).toBe('first second third');
  });

  it("lets one tenant's changes pass another's queue, however long", async () => {
    const locks = new FileLocks((_key, work) => work());
    let release = () => {};
    const stalled = new Promise<void>((resolve) => (release = resolve));
    const flood = Array.from({ length: 1024 }, (_, key) =>
      locks.hold('a', `${key}`, () => stalled),
    );
    await expect(locks.hold('a', 'more', () => stalled)).rejects.toThrow(/1024 changes waiting/);
    expect(await locks.hold('b', 'own', async () => 'made')).toBe('made');
    release();
    await Promise.all(flood);
  });

  it('refuses a change that a command would undo, once it has waited', async () => {
    const writers = new CommandWriters(async () => ({ writes: true, overwrites: true }), 0);
    const hasty = toolCaller([bindPack(filePack, { ...deps, writers })], { volume, snapshot });
    await save('a.log', '1');
    await markCommand(agent.workspace, { replica: 'replica', id: 'one', isAlone: false });
    const append = { path: 'a.log', content: '2', append: true };
    expect(await hasty.text('write_file', append)).toMatch(
      /Nothing was changed: a running command/,
    );
    expect(String(saved('a.log'))).toBe('1');
  });

  it('appends to a file that is too large to edit', async () => {
    await save('big.log', Buffer.alloc(17 * 1024 * 1024, 'line\n'));
    await agent.call('write_file', { path: 'big.log', content: 'last', append: true });
    expect(String(saved('big.log').subarray(-4))).toBe('last');
    const edit = { path: 'big.log', old_string: 'last', new_string: 'end' };
    expect(await agent.text('edit', edit)).toMatch(/too large/);
  });

  it('asks for delivery only when told to', async () => {
    const write = { path: './out/a.csv', content: 'a,b' };
    expect(await agent.call('write_file', write)).toEqual({
      forLlm: 'Wrote 3 bytes to out/a.csv.',
    });
    expect(await agent.call('write_file', { ...write, deliver: true })).toMatchObject({
      deliver: true,
      media: [{ path: 'out/a.csv', mime_type: 'text/csv', size: 3 }],
    });
  });

  it('keeps to sandbox.workspace_access', async () => {
    const reader = toolCaller([runner], { volume, snapshot, agentId: 'reader' });
    const blind = toolCaller([runner], { volume, snapshot, agentId: 'blind' });
    await reader.workspace.write('a', 'text');
    expect(await reader.text('read_file', { path: 'a' })).toBe('text');
    expect(await reader.text('write_file', { path: 'a', content: '' })).toMatch(/access is ro/);
    expect(await blind.text('read_file', { path: 'a' })).toMatch(/access is none/);
    expect(await blind.text('list_files')).toMatch(/access is none/);
  });
});
