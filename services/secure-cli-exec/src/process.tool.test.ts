import { randomBytes } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { afterAll, beforeAll, describe, expect, it } from '@jest/globals';
import { eventually, namedSleep, type Plane, startPlane, TestClock } from '#testing';
import { secureCliExecService } from './index.ts';

const word = () => `Q${randomBytes(12).toString('hex')}Z`;
const [secret, phrase] = [word(), `open ${word()} sesame`];
const clock = new TestClock();
const agents = {
  coder: {},
  ruled: {
    tools: {
      rules: [
        { name: 'no-id', tools: ['exec'], when: 'args.command.startsWith("id")', verdict: 'deny' },
      ],
    },
  },
  small: { sandbox: { memory_mb: 150, max_processes: 12 } },
  hasty: { settings: { exec: { timeout_seconds: 1 } } },
  brief: { sandbox: { idle_hours: 0.01 } },
  slow: { sandbox: { cpus: 0.05 } },
  fickle: {},
};
let plane: Plane;

beforeAll(async () => {
  plane = await startPlane({
    config: {
      scrub_values: [secret, phrase],
      tenants: { acme: { agents }, beta: { agents }, crowd: { agents } },
    },
    services: [secureCliExecService],
    clock,
  });
});
afterAll(() => plane?.stop());

/** An agent in a workspace of its own. */
function agent(name = 'coder', tenant = 'acme', user_id = word()) {
  const caller = plane.as(tenant, name, { user_id });
  const exec = (command: string, more = {}) => caller.call('exec', { command, ...more });
  const process = (action: string, process_id?: string, more = {}) =>
    caller.call('process', { action, process_id, ...more });
  async function start(command: string, more = {}) {
    const { structured, for_llm } = await exec(command, { background: true, ...more });
    if (!structured?.process_id) throw new Error(for_llm);
    const { process_id: id, pid } = structured;
    let seen = '';
    /** All that it has shown, once that matches. */
    const until = async (pattern: RegExp) => {
      await eventually(async () => {
        seen += `${(await process('output', id, { wait_ms: 1_000 })).for_llm}\n`;
        expect(seen).toMatch(pattern);
      });
      return seen;
    };
    return { id, pid, until, write: (input: string) => process('write', id, { input }) };
  }
  return { ...caller, user_id, exec, process, start };
}

async function sleeping(owner: ReturnType<typeof agent>) {
  const sleep = namedSleep();
  const started = await owner.start(`exec ${sleep.command}`);
  await eventually(() => expect(sleep.count()).toBe(1));
  return { ...started, count: sleep.count };
}

describe('a background process', () => {
  it('takes input, shows each piece of output once, and tells how it ended', async () => {
    const me = agent();
    const cat = await me.start('cat; echo oops >&2; exit 3');
    await cat.write('één\n');
    await cat.until(/één/);
    await cat.write('\u0004');
    const seen = await cat.until(/exit code 3/);
    expect(seen.match(/één/g)).toHaveLength(1);
    expect(seen).toContain('STDERR:\noops\n');
    expect((await me.process('list')).structured.processes).toEqual([
      { process_id: cat.id, running: false, exit_code: 3 },
    ]);
    expect((await cat.write('late\n')).for_llm).toContain('Nothing was written');
  });

  it('is stopped with its daemons, or killed by a later command', async () => {
    const me = agent();
    const sleep = namedSleep();
    const daemon = await me.start(`nohup setsid ${sleep.command} &`);
    await eventually(() => expect(sleep.count()).toBe(1));
    expect((await me.process('stop', daemon.id)).structured.running).toBe(false);
    expect(sleep.count()).toBe(0);

    const server = await sleeping(me);
    expect((await me.exec(`kill ${server.pid}`)).is_error).toBe(false);
    await server.until(/exit code 143/);
  });

  it("is out of every other workspace's reach", async () => {
    const me = agent();
    const server = await sleeping(me);
    for (const other of [agent(), agent('coder', 'beta', me.user_id)]) {
      expect((await other.process('stop', server.id)).error.code).toBe('tool_failed');
      expect((await other.exec(`kill ${server.pid}`)).is_error).toBe(true);
    }
    expect(server.count()).toBe(1);
  });

  it('pages what is new, and keeps only the end of a flood', async () => {
    const me = agent();
    const some = await (await me.start('seq 15000')).until(/\n15000\n/);
    const numbers = some.replace(/\n?\[.*\]\n/g, (note) => (note.includes('wait') ? '' : note));
    expect(numbers.replace(/\[.*\]|\n/g, '')).toBe(
      Array.from({ length: 15_000 }, (_, n) => n + 1).join(''),
    );
    const flood = await me.start('seq 500000');
    await eventually(async () =>
      expect((await me.process('list')).for_llm).not.toContain('running'),
    );
    expect((await me.process('output', flood.id)).for_llm).toMatch(
      /^\[\d+ bytes were dropped[^]*\n500000\n/,
    );
  });

  it.each([
    ['a registered word', secret, 12],
    ['a registered phrase', phrase, 32],
    [
      'a key known by its shape',
      `ghp_Q${randomBytes(40).toString('base64').replace(/\W/g, '').slice(0, 34)}Z`,
      14,
    ],
  ])('shows no half of %s that lies across two reads', async (_, value, cut) => {
    const me = agent();
    await me.call('write_file', { path: 'value', content: value });
    const printer = await me.start(
      `printf 'first\\n%s' "$(head -c ${cut} value)"; read _; tail -c +${cut + 1} value; echo ' last'`,
    );
    await printer.until(/first/);
    await printer.write('\n');
    const seen = await printer.until(/last\n/);
    expect(seen).toContain('[REDACTED]');
    expect(seen).not.toMatch(/[QZ]|same/);
  });

  it('has its input judged as a command if it is a shell', async () => {
    const me = agent('ruled');
    const [shell, cat] = [await me.start('cd . && env bash'), await me.start('cat')];
    for (const input of ['sudo ls\n', 'id\n', 'su\\\n', 'sudx\bo ls\n', 'echo a |\n']) {
      expect((await shell.write(input)).error?.code).toBe('denied');
      expect((await cat.write(input)).is_error).toBe(false);
    }
    await shell.write('su');
    await shell.write('echo $((6 * 7))');
    await shell.until(/42\n/);
  });

  it('gets a terminal on request, shown as plain text', async () => {
    const repl = await agent().start('node', { terminal: true });
    await repl.until(/> /);
    await repl.write('process.stdout.isTTY && 6 * 7\n');
    expect(await repl.until(/\n42\n/)).not.toContain('\u001b');
  });

  it.each([
    ['memory_mb', "node -e 'const kept = Buffer.alloc(90e6, 1); setInterval(() => kept, 1e3)'"],
    ['max_processes', 'for n in $(seq 7); do sleep 300 & done; wait'],
  ])('shares %s with the rest of its sandbox', async (key, command) => {
    const me = agent('small');
    await Promise.all([me.start(command), me.start(command)]);
    await eventually(async () => {
      const { for_llm, structured } = await me.process('list');
      expect(for_llm).toContain(`sandbox.${key}`);
      expect(structured.processes.filter(({ running }: any) => running)).toHaveLength(1);
    });
  });

  it('is one of 16 in its workspace, and of 64 in its tenant', async () => {
    const [first, ...rest] = Array.from({ length: 5 }, () => agent('coder', 'crowd'));
    const fill = (me: typeof first) =>
      Promise.all(Array.from({ length: 16 }, () => me!.start('exec sleep 300')));
    const oneMore = async (me: typeof first) =>
      (await me!.exec('true', { background: true })).error;
    const [one] = await fill(first);
    expect((await oneMore(first)).message).toContain('limit of 16');
    for (const me of rest.slice(1)) await fill(me);
    expect((await oneMore(rest[0])).message).toContain('limit of 64');
    expect(await oneMore(agent())).toBeFalsy();
    await first!.process('stop', one!.id);
    expect(await oneMore(rest[0])).toBeFalsy();
    await plane.http('DELETE', '/v1/admin/tenants/crowd');
  });

  it('stands still when it has used its share of the processors', async () => {
    const spinner = await agent('slow').start('while :; do :; done');
    for (const state of [/\) T /, /\) R /]) {
      await eventually(() =>
        expect(readFileSync(`/proc/${spinner.pid}/stat`, 'utf8')).toMatch(state),
      );
    }
    process.kill(spinner.pid, 'SIGKILL');
  });
});

describe('exec', () => {
  it('says that it ended the children that a command left', async () => {
    const { for_llm, is_error } = await agent().exec('nohup sleep 300 >/dev/null 2>&1 &');
    expect({ for_llm, is_error }).toEqual({
      for_llm: expect.stringMatching(/ended.*background/),
      is_error: false,
    });
  });

  it('takes a timeout, up to the configured one', async () => {
    const [asked, capped] = await Promise.all([
      agent().exec('sleep 300', { timeout_seconds: 1 }),
      agent('hasty').exec('sleep 300', { timeout_seconds: 600 }),
    ]);
    expect(asked.error).toMatchObject({
      code: 'timeout',
      message: expect.stringMatching(/after 1 s.*up to 600 s/),
    });
    expect(capped.for_llm).toMatch(/after 1 s.*settings.exec.timeout_seconds/);
  });

  it("takes Bash's timeout, in milliseconds, and its run_in_background", async () => {
    const me = agent();
    const bash = (more: object) => me.call('Bash', { command: 'sleep 300', ...more });
    expect((await bash({ timeout: 1_000, description: 'Naps' })).for_llm).toContain('after 1 s');
    const { process_id } = (await bash({ run_in_background: true })).structured;
    expect((await me.process('list')).structured.processes).toMatchObject([
      { process_id, running: true },
    ]);
    await me.process('stop', process_id);
  });

  it('shows its output as progress, scrubbed', async () => {
    const me = agent();
    await me.call('write_file', { path: 'value', content: secret });
    const running = me.call(
      'exec',
      { command: 'echo begun; head -c 6 value; sleep 300' },
      { call_id: 'shown' },
    );
    await eventually(async () => {
      const { progress } = await me.ask('calls.get', { call_id: 'shown', wait_ms: 0 });
      expect(progress.message).toBe('begun\n[REDACTED]');
    });
    await me.ask('calls.cancel', { call_id: 'shown' });
    await running;
  });

  it("commits under the agent's name, unless git is given another", async () => {
    const commit = 'git commit -q --allow-empty -m a && git log -1 --format="%an %ae"';
    const { for_llm } = await agent().exec(
      `git init -qb main && ${commit} && git config --global user.name Own && ${commit}`,
    );
    expect(for_llm).toBe('coder coder@toolplane.invalid\nOwn coder@toolplane.invalid\n');
  });
});

describe('a sandbox', () => {
  const changeFickle = (fickle: object) =>
    plane.apply({ tenants: { beta: { agents: { ...agents, fickle } } } });

  it('ends its processes when their confinement changes, and when its agent is disabled', async () => {
    const me = agent('fickle', 'beta');
    const first = await sleeping(me);
    await changeFickle({ sandbox: { env: { WORD: 'new' } } });
    await eventually(async () => expect((await me.exec('echo $WORD')).for_llm).toBe('new\n'));
    expect(first.count()).toBe(1);

    await changeFickle({ sandbox: { workspace_access: 'ro' } });
    await eventually(() => expect(first.count()).toBe(0));
    expect((await me.exec('touch file')).for_llm).toMatch(
      /configuration changed[^]*Permission denied/,
    );

    const second = await sleeping(me);
    await changeFickle({ enabled: false });
    await eventually(() => expect(second.count()).toBe(0));
  });

  it('is gone, with its temporary files, when its user has been erased', async () => {
    const [me, other] = [agent(), agent()];
    const [mine, theirs] = [await sleeping(me), await sleeping(other)];
    await me.exec('touch $TMPDIR/note');
    // The services that this plane lacks leave the erasure incomplete, but keep none from its turn.
    await plane.http('POST', '/v1/admin/tenants/acme/erasures', { body: { user_id: me.user_id } });
    expect([mine.count(), theirs.count()]).toEqual([0, 1]);
    expect((await me.exec('ls -A $TMPDIR')).for_llm).toContain('printed nothing');
  });

  it('ends when idle, and says so', async () => {
    const me = agent('brief');
    const server = await sleeping(me);
    clock.advance(40_000);
    await eventually(() => expect(server.count()).toBe(0));
    expect((await me.exec('echo hi')).for_llm).toMatch(/idle_hours.*lost.*\nhi\n$/);
  });

  it('is found from any replica, and its loss is told once', async () => {
    const me = agent();
    await plane.services['secure-cli-exec']!.stop();
    const doomed = await plane.spawn('secure-cli-exec');
    const server = await sleeping(me);
    await me.exec('echo kept > file; echo warm > $TMPDIR/note');
    await plane.start(secureCliExecService);
    const results = await Promise.all(
      Array.from({ length: 12 }, () => me.exec('cat $TMPDIR/note')),
    );
    expect(results.map(({ for_llm }) => for_llm)).toEqual(Array(12).fill('warm\n'));

    await doomed.kill();
    await eventually(() => expect(server.count()).toBe(0));
    expect((await me.exec('cat file')).for_llm).toMatch(
      new RegExp(`lost \\(${server.id}\\).*\nkept\n$`),
    );
    expect((await me.exec('cat file')).for_llm).toBe('kept\n');
  });

  it('is listed and stopped on whichever replica, and one that hangs is not taken for gone', async () => {
    const route = '/v1/admin/tenants/beta/sandboxes';
    const listed = async () => (await plane.http('GET', route)).body;
    const replicas = async () => new Set((await listed()).items.map((it) => it.replica)).size;
    await plane.services['secure-cli-exec']!.stop();
    const other = await plane.spawn('secure-cli-exec');
    const far = agent('coder', 'beta');
    const server = await sleeping(far);
    await plane.start(secureCliExecService);
    await eventually(async () => {
      await agent('coder', 'beta').exec('true');
      expect(await replicas()).toBe(2);
    });

    other.child.kill('SIGSTOP');
    const { warnings } = await listed().finally(() => other.child.kill('SIGCONT'));
    expect(warnings).toEqual([expect.stringContaining('did not answer')]);
    const { id } = (await listed()).items.find((it) => it.user_id === far.user_id);
    const stop = async () => (await plane.http('POST', `${route}/${id}/stop`, { body: {} })).body;
    expect(await stop()).toEqual({ stopped: true });
    await eventually(() => expect(server.count()).toBe(0));

    await other.kill();
    await eventually(async () => expect((await listed()).warnings).toEqual([]));
    expect(await stop()).toEqual({ stopped: false });
  });

  it('ends with its tenant', async () => {
    const server = await sleeping(agent('coder', 'beta'));
    await plane.http('DELETE', '/v1/admin/tenants/beta');
    await eventually(() => expect(server.count()).toBe(0));
  });
});
