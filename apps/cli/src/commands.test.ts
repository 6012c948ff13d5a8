import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, it } from '@jest/globals';
import { useCommandLine } from './testing/command-line.ts';

const cli = useCommandLine();
const lines = () => cli.sent.map(({ line }) => line);
const bodyOf = (index: number) => JSON.parse(cli.sent[index]!.text);
const page = (items: unknown[], next_page_token = '') => ({ items, next_page_token });

describe('finding the plane', () => {
  const local = (...names: string[]) => {
    const tenants = Object.fromEntries(names.map((name) => [name, {}]));
    const connection = { http_url: 'http://127.0.0.1:2', master_key: 'master', tenants };
    cli.write('connection.json', JSON.stringify(connection));
    cli.replies.push(page([]));
    return cli.run('secrets', 'list', '--data', cli.folder);
  };

  it("takes the key's own tenant, unless one is named", async () => {
    cli.replies.push(page([]), page([]));
    await cli.run('secrets', 'list');
    await cli.run('secrets', 'list', '--tenant', 'other');
    expect(lines()).toEqual([
      'GET /v1/admin/tenants/acme/secrets',
      'GET /v1/admin/tenants/other/secrets',
    ]);
  });

  it.each([
    [['only'], 'only'],
    [['first', 'default'], 'default'],
  ])('prefers --data to the environment, and of %j takes %s', async (tenants, taken) => {
    await local(...tenants);
    const [{ origin, line, headers }] = cli.sent;
    expect([origin, line, headers.get('authorization')]).toEqual([
      'http://127.0.0.1:2',
      `GET /v1/admin/tenants/${taken}/secrets`,
      'Bearer master',
    ]);
  });

  it('does not guess among several tenants', async () => {
    await expect(local('one', 'two')).rejects.toThrow('Name a tenant with --tenant: one, two.');
    expect(cli.sent).toEqual([]);
  });

  it('does not fall back to the local plane when half of the environment is set', async () => {
    delete process.env.TOOLPLANE_KEY;
    await expect(cli.run('secrets', 'list')).rejects.toThrow('Set both TOOLPLANE_URL and');
  });

  it('says how to start a plane that is not running', async () => {
    await expect(cli.run('secrets', 'list', '--data', cli.folder)).rejects.toThrow('toolplane up');
  });
});

describe('requests', () => {
  it('keep a name in one segment of the path', async () => {
    cli.replies.push({});
    await cli.run('secrets', 'remove', '../keys?a#b');
    expect(lines()).toEqual(['DELETE /v1/admin/tenants/acme/secrets/..%2Fkeys%3Fa%23b']);
  });

  it('follow a list past an empty page to its end', async () => {
    cli.replies.push(page([{ name: 'a' }], '1'), page([], '2'), page([{ name: 'b' }]));
    await cli.run('secrets', 'list');
    expect(lines().map((line) => line.split('?')[1])).toEqual([
      undefined,
      'page_token=1',
      'page_token=2',
    ]);
    expect(cli.out).toEqual(['a\nb']);
  });

  it.each([
    [
      'Not yours.',
      Response.json({ error: { code: 'denied', message: 'Not yours.' } }, { status: 403 }),
    ],
    ['http://127.0.0.1:1 answered 502.', new Response('<html>', { status: 502 })],
    [
      'does not answer at http://127.0.0.1:1: refused',
      new Error('', { cause: new Error('refused') }),
    ],
  ])('fail with "%s"', async (message, reply) => {
    cli.replies.push(reply);
    await expect(cli.run('secrets', 'list')).rejects.toThrow(message);
  });
});

describe('call and check', () => {
  const finished = { state: 'finished', is_error: false, for_llm: 'Done' };

  it('split a pair at its first =, and leave the value as text', async () => {
    cli.replies.push(finished);
    const flags = ['--user', 'ada', '--context', 'channel=web'];
    expect(await cli.run('call', 'exec', 'command=A=1 env', 'n=007', ...flags)).toBe(0);
    expect(bodyOf(0)).toMatchObject({
      tool: 'exec',
      args: { command: 'A=1 env', n: '007' },
      context: { agent_id: 'default', user_id: 'ada', channel: 'web' },
    });
    expect(cli.out).toEqual(['Done']);
  });

  it('keep every digit of an integer in JSON', async () => {
    cli.replies.push(finished);
    await cli.run('call', 'lookup', '{"id": 9007199254740993}');
    expect(cli.sent[0]!.text).toContain('"id":9007199254740993');
  });

  it.each([
    ['{"a": ', 'not valid JSON'],
    ['=a', 'is not name=value'],
  ])('send nothing for the arguments %s', async (word, message) => {
    await expect(cli.run('call', 'exec', word)).rejects.toThrow(message);
    expect(cli.sent).toEqual([]);
  });

  it('exit with 1 when the tool failed', async () => {
    cli.replies.push({ ...finished, is_error: true, error: { code: 'tool_failed', message: '' } });
    expect(await cli.run('call', 'exec')).toBe(1);
  });

  it.each([
    ['allow', 0],
    ['ask', 0],
    ['deny', 1],
  ])('turn the verdict %s into the status %i', async (verdict, status) => {
    cli.replies.push({ verdict, reason: '', steps: [] });
    expect(await cli.run('check', 'exec')).toBe(status);
  });
});

describe('apply', () => {
  it('refuses a file that reaches beyond --tenant', async () => {
    const file = cli.write('a.yaml', 'tools: { deny: [exec] }\ntenants: { acme: {}, other: {} }');
    await expect(cli.run('apply', '-f', file, '--tenant', 'acme')).rejects.toThrow(
      'but it has tools, tenants.other.',
    );
    expect(cli.sent).toEqual([]);
  });

  it('shows the difference of a dry run, with warnings apart', async () => {
    const changes = [
      { path: 'tenants.acme.enabled', action: 'changed', before: true, after: false },
    ];
    cli.replies.push({ changes, changes_omitted: 2, kept: [], warnings: ['Odd.'], revision: 7 });
    const file = cli.write('a.yaml', 'tenants: { acme: { enabled: false } }');
    await cli.run('apply', '-f', file, '--dry-run', '--if-revision', '0');
    expect(bodyOf(0)).toEqual({ packed: expect.any(String), dry_run: true, if_revision: 0 });
    expect(cli.out).toEqual([
      '~ tenants.acme.enabled: true -> false',
      '… and 2 more',
      'Dry run against revision 7: nothing was saved.',
    ]);
    expect(cli.errors).toEqual(['warning: Odd.']);
  });
});

describe('keys and secrets', () => {
  it('put nothing but a new key on standard output, for a script to take', async () => {
    cli.replies.push({ key: 'the-key', info: { id: 'key_1' } });
    await cli.run('keys', 'create', 'loop', '--agent', 'a', 'b');
    expect(bodyOf(0)).toEqual({ name: 'loop', kind: 'agent', agent_ids: ['a', 'b'] });
    expect(cli.out).toEqual(['the-key']);
  });

  it.each([
    [0, 0],
    [3, 1],
  ])('rekey with %i values left under an old key exits with %i', async (values, status) => {
    const keys = [
      { key_id: 'new', values: 5 },
      { key_id: 'old', values },
    ];
    cli.replies.push({ resealed: 5, keys });
    expect(await cli.run('secrets', 'rekey')).toBe(status);
  });
});

describe('imports', () => {
  it("send a graph's entities before its relations", async () => {
    const records = [
      '{"source": "a", "target": "a", "type": "knows"}',
      '{"id": "a", "type": "person"}',
    ];
    cli.replies.push({});
    await cli.run('graph', 'import', cli.write('g.jsonl', `\ufeff${records.join('\r\n')}\r\n`));
    expect(bodyOf(0).records).toMatchObject([{ id: 'a' }, { source: 'a' }]);
  });

  it('send nothing of a graph with a bad line, and name the line', async () => {
    const file = cli.write('g.jsonl', '{"id": "a", "type": "person"}\n\n[]');
    await expect(cli.run('graph', 'import', file)).rejects.toThrow(/Nothing was[^]*line 3: /);
    expect(cli.sent).toEqual([]);
  });

  it('send only the notes that changed, and prune none that could not be read', async () => {
    cli.write('notes/same.md', 'Same');
    cli.write('notes/new.md', 'New');
    cli.write('notes/.trash/old.md', 'Old');
    const notes = path.join(cli.folder, 'notes');
    fs.symlinkSync(cli.write('private.md', 'Private'), path.join(notes, 'link.md'));
    const digest = createHash('sha256').update('Same').digest('hex');
    const stored = ['same.md', 'link.md', 'gone.md'].map((name) => ({ path: name, digest }));
    cli.replies.push(page(stored), { documents: [{ path: 'new.md', outcome: 'created' }] }, {});

    expect(await cli.run('vault', 'import', notes, '--prune', '--json')).toBe(1);
    expect(bodyOf(1)).toEqual({ documents: [{ path: 'new.md', content: 'New' }] });
    expect(bodyOf(2)).toEqual({ paths: ['gone.md'] });
    const report = { created: 1, unchanged: 1, removed: 1, failed: [{ path: 'link.md' }] };
    expect(JSON.parse(cli.out.join(''))).toMatchObject(report);
  });
});
