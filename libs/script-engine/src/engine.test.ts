import { afterAll, describe, expect, it } from '@jest/globals';
import { declarationsOf } from './declarations.ts';
import { ScriptThreads } from './script-threads.ts';
import type { Answer, RequestedCall } from './script.types.ts';

const threads = new ScriptThreads();
afterAll(() => threads.close());

const NOW_MS = Date.UTC(2030, 0, 2, 3);
const never = () => new AbortController().signal;
const echo = ({ tool, args }: RequestedCall): Answer =>
  tool === 'broken'
    ? { error: { code: 'denied', message: 'No.', tool, call_id: 's/1' } }
    : { value: { text: args, structured: { id: 2n ** 60n + 1n } } };

async function run(code: string, { seed = 'seed', cpuMs = 60_000, callsMax = 50 } = {}) {
  const thread = await threads.borrow('acme', never());
  const limits = { cpuMs, callsMax, outputCharactersMax: 1_000 };
  const [calls, logs]: [RequestedCall[], string[]] = [[], []];
  let turn = await thread.open({ code, seed, limits }, NOW_MS);
  for (let answered = 0; ; answered += 1) {
    calls.push(...turn.calls);
    logs.push(...turn.logs);
    if (turn.ending) break;
    turn = await thread.answer(echo(calls[answered]!), NOW_MS + answered + 1);
  }
  await threads.giveBack(thread);
  return { ...turn.ending, calls, logs };
}

describe('a script', () => {
  it.each([
    ['return 1 + 1', '2'],
    ['await tools.a()', ''],
    ['async function main() { await tools.a(); return 7 }\nmain()', '7'],
    ['return "a\\0b\\ud800 é😀"', 'a\0b\ud800 é😀'],
    ['\uFEFFconst a = 1;\r\nreturn { a } // done', '{"a":1}'],
    [
      'interface P { x: number }\nenum E { A }\nconst f = <T,>(p: T): T => p;\nreturn f<P>({ x: E.A } as P)!',
      '{"x":0}',
    ],
    ['return [new Map([["a", 1]]), new Set([2]), 3n]', '[{"a":1},[2],3]'],
    [
      'return (await tools.a({ id: (await tools.a()).structured.id })).text',
      '{"id":1152921504606846977}',
    ],
    [
      'try { await tools.broken() } catch (e) { return [e.code, e instanceof Error] }',
      '["denied",true]',
    ],
    [
      'const t = Date.now(); await tools.a(); return [Date.now() - t, new Date().getHours()]',
      '[1,3]',
    ],
    ['const f = () => f(); try { f() } catch (e) { return e.message }', 'stack overflow'],
    [
      'return [typeof process, typeof require, typeof fetch, typeof std, typeof os, tools.a.constructor("return typeof process")()].join()',
      Array(6).fill('undefined').join(),
    ],
  ])('%j', async (code, value) => expect(await run(code)).toMatchObject({ value }));

  it.each([
    ['const a: number = 1;\nconst b = ;', 'invalid_arguments', /SyntaxError/, 2],
    ['let a;\n\nlet a;', 'invalid_arguments', /SyntaxError/, 3],
    ['type A = {\n  a: 1 };\nawait tools.a();\nnull.x', 'tool_failed', /TypeError/, 4],
    ['\nawait tools.broken({})', 'tool_failed', /broken \(s\/1\) failed with denied: No/, 2],
    ['(async () => {\nawait tools.a();\nnull.x })();', 'tool_failed', /TypeError/, 3],
    ['\nreturn null.x', 'tool_failed', /TypeError/, 2],
    ['import fs from "node:fs"', 'invalid_arguments', /SyntaxError/, 1],
    ['await import("node:fs")', 'tool_failed', /module/, undefined],
    ['await new Promise(() => {})', 'tool_failed', /nothing will settle/, undefined],
    [
      'const a = []; for (;;) a.push("x".repeat(1e6) + a.length, new Uint8Array(1e6))',
      'too_large',
      /memory/,
      undefined,
    ],
    ['const a = []; for (;;) a.push({ n: [1] })', 'too_large', /memory/, undefined],
    ['for (;;) try { tools.a() } catch {}', 'too_large', /50 calls/, undefined],
  ])('fails at %j', async (code, errorCode, message, line) => {
    const { error } = await run(code);
    expect(error).toMatchObject({ code: errorCode, message: expect.stringMatching(message) });
    const lines = [error?.line, ...(error?.callers ?? [])];
    expect(line && lines).toEqual(line && [line]);
  });

  it.each([
    'for (;;) try { for (;;); } catch {}',
    'for (;;) await 0',
    '/(a+)+$/.test("a".repeat(60) + "b")',
  ])('is stopped at %j, and the next one runs', async (code) => {
    expect((await run(code, { cpuMs: 100 })).error?.code).toBe('timeout');
    expect((await run('return 1')).value).toBe('1');
  });

  // The engine looks at the time on every 10,000th jump, the prelude's included. A jump back to the
  // loop's top would name line 1, so a change to the prelude can move this.
  it('is told where its time ran out', async () =>
    expect((await run('let a;\nfor (;;) a = [a?.length]', { cpuMs: 1_000 })).error?.line).toBe(2));

  it('draws the same numbers from the same seed only', async () => {
    const draw = async (seed: string) =>
      (await run('return [Math.random(), Math.random()]', { seed })).value;
    expect(await draw('a')).toBe(await draw('a'));
    expect(await draw('a')).not.toBe(await draw('b'));
  });

  it('leaves nothing for the next', async () => {
    await run('globalThis.left = Object.prototype.also = 1');
    expect((await run('return typeof left + typeof {}.also')).value).toBe('undefinedundefined');
  });

  it('has its forgotten calls made, and their failures told', async () => {
    const code = 'tools.broken(); await tools.a(); [1].forEach(async () => tools.broken())';
    const { calls, unheeded } = await run(code);
    expect([calls.length, unheeded?.length]).toEqual([3, 2]);
    expect((await run('await Promise.allSettled([tools.broken()])')).unheeded).toBeUndefined();
  });

  it.each(['[1]', 'new Set([1])', 'new Map([[1, 1]])'])(
    'has the failures of async callbacks told, in %s.forEach',
    async (items) => {
      const each = (body) => `${items}.forEach(async (n) => { ${body} });`;
      const code = [
        each('await tools.a(); throw new RangeError("at " + n)'),
        each('await tools.broken()'),
        each('await tools.a()'),
        'await tools.a(); await tools.a(); return 7',
      ];
      expect(await run(code.join('\n'))).toMatchObject({
        value: '7',
        unheeded: [
          'broken (s/1) failed with denied: No.',
          'a callback of forEach threw RangeError: at 1',
        ],
      });
    },
  );

  it.each([
    'const work = async () => { await tools.broken() }; [1].forEach((n) => work(n))',
    'new Set([1]).forEach(() => tools.broken().then(String))',
  ])('is told of the failure in a promise that forEach was given back: %s', async (code) => {
    const { value, unheeded } = await run(`${code}; await tools.broken().catch(String); return 5`);
    expect([value, unheeded]).toEqual(['5', [expect.stringContaining('broken')]]);
  });

  it.each(['try { await kept } catch {}', 'await kept.catch(String)'])(
    'is not told of one that it kept and caught: %s',
    async (catching) => {
      const code = `let kept; [1].forEach(() => kept = tools.broken().then(String)); ${catching}`;
      expect((await run(code)).unheeded).toBeUndefined();
    },
  );

  it('is not told of a failure that it caught after forEach', async () => {
    const code = `const all = []; [1].forEach((n, at) => all[at] = tools.broken().then(String));
      await Promise.allSettled(all)`;
    expect((await run(code)).unheeded).toBeUndefined();
  });

  it('has a thrown value told that is no JSON', async () => {
    const throwing = 'const loop = {}; loop.loop = loop; throw loop';
    expect((await run(throwing)).error?.message).toBe('a value that cannot be shown');
    expect(await run(`[1].forEach(async () => { ${throwing} }); return 5`)).toMatchObject({
      value: '5',
      unheeded: ['a callback of forEach threw a value that cannot be shown'],
    });
  });

  it('keeps only so much of what it logs', async () => {
    const { logs } = await run('for (let n = 0; n < 1e4; n++) console.log("line", { n })');
    expect(logs[0]).toBe('line {"n":0}');
    expect(logs.join('\n').length).toBeLessThan(1_100);
  });
});

it("keeps threads for others while one tenant's scripts queue", async () => {
  const own = await Promise.all([1, 2, 3, 4].map(() => threads.borrow('acme', never())));
  const fifth = threads.borrow('acme', never());
  const other = await threads.borrow('globex', never());
  expect([threads.isWantedFrom('acme'), threads.isWantedFrom('globex')]).toEqual([true, false]);
  await Promise.all([...own, other].map((thread) => threads.giveBack(thread)));
  await threads.giveBack(await fifth);
});

it('declares a schema with references, choices and awkward text', () => {
  const node = { type: 'object', properties: { next: { $ref: '#/$defs/node' } } };
  const parameters = {
    type: 'object',
    properties: {
      'a-b': { type: 'array', items: { enum: ['x', 1] }, description: 'Ends */ early' },
      tree: { anyOf: [{ $ref: '#/$defs/node' }, { type: 'null' }], default: null },
    },
    required: ['a-b'],
    $defs: { node },
  };
  const output = { type: 'object', additionalProperties: { type: 'integer' } };
  expect(declarationsOf([{ name: 'mcp_a__b-c', description: 'Do.', parameters, output }]))
    .toContain(`  /** Do. */
  "mcp_a__b-c"(args: {
    /** Ends *\\/ early */
    "a-b": ("x" | 1)[];
    /** Default: null. */
    tree?: {
      next?: unknown;
    } | null;
  }): Promise<Result<Record<string, number>>>;`);
});
