import { describe, expect, it } from '@jest/globals';
import { checkArguments, compileSchema } from './check-arguments.ts';

const parameters = {
  type: 'object',
  properties: {
    path: { type: 'string' },
    count: { type: 'integer', minimum: 1 },
    all: { type: 'boolean', default: false },
    mode: { enum: ['fast', 'slow'] },
    note: { type: ['string', 'null'] },
    job: { type: 'object', properties: { every: { type: 'number' } } },
    code: { type: 'string', pattern: '^(a+)+$' },
  },
  required: ['path'],
  additionalProperties: false,
};
const check = (args) =>
  checkArguments({ name: 'probe', source: 'custom', parameters } as any, args);

describe('arguments as models send them', () => {
  it.each([
    ['{"path": "a", "count": 5}', { count: 5 }],
    [
      { path: 'a', count: '5', all: 'True' },
      { count: 5, all: true },
    ],
    [{ path: 'a', count: null, mode: null, invented: null }, {}],
    [{ path: 'a', note: null }, { note: null }],
    [{ path: 'a', job: '{"every": "1.5"}' }, { job: { every: 1.5 } }],
    [{ path: 7 }, { path: '7' }],
  ])('takes %j', (args, more) => {
    expect(check(args)).toEqual({ ok: true, value: { path: 'a', all: false, ...more } });
  });

  it.each([
    [undefined, 'path is required (text)'],
    [{ path: null }, 'path is required (text)'],
    [{ path: 'a', count: 'five' }, 'count must be a whole number'],
    [{ path: 'a', count: '1.5' }, 'count must be a whole number'],
    [{ path: 'a', count: -(2n ** 60n) }, 'count must be >= 1'],
    [{ path: 'a', count: 0 }, 'count must be >= 1'],
    [{ path: 'a', mode: 'x' }, 'mode must be one of ["fast","slow"]'],
    [{ path: 'a', job: { every: [] } }, 'job.every must be a number'],
    [{ path: 'a', file: 'b' }, 'file is not an argument (known: path, count,'],
    [{ path: 'a', code: `${'a'.repeat(10_000)}!` }, 'code must match pattern'],
    ['{"path": ', 'must be a JSON object'],
    [['a'], 'must be a JSON object'],
  ])('says what is wrong in case %#', (args, message) => {
    expect(check(args)).toEqual({
      ok: false,
      error: { code: 'invalid_arguments', message: expect.stringContaining(message) },
    });
  });

  it('keeps every digit of an integer, or refuses it', () => {
    const id = 7960607143101464577n;
    const exact = { path: `${id}`, count: id, all: false };
    expect(check(`{"path": ${id}, "count": "${id}"}`)).toEqual({ ok: true, value: exact });

    const ids = { type: 'array', uniqueItems: true, items: { type: 'integer', maximum: 2 ** 63 } };
    const tool: any = { name: 'probe', source: 'mcp', parameters: { properties: { ids } } };
    const passes = (...given) => checkArguments(tool, { ids: given }).ok;
    expect([passes(id, id + 1n, 2n ** 63n - 1n), passes(id, id), passes(2n ** 64n)]).toEqual([
      true,
      false,
      false,
    ]);
    expect(checkArguments({ ...tool, source: 'builtin' }, { ids: [id] })).toMatchObject({
      error: { code: 'invalid_arguments', message: expect.stringContaining('ids.0 is too large') },
    });
  });

  it('refuses a schema that it cannot enforce, unless an MCP server will', () => {
    const lookahead = () => ({ properties: { a: { type: 'string', pattern: '(?=x)' } } });
    expect([compileSchema(lookahead(), 'custom').ok, compileSchema(lookahead(), 'mcp').ok]).toEqual(
      [false, true],
    );
    expect(compileSchema({ type: 'sentence' }, 'mcp').ok).toBe(false);
  });
});

describe("an MCP server's arguments", () => {
  const properties = {
    format: { enum: ['png', 'jpeg'], default: 'png' },
    size: { type: 'string', enum: ['big'], nullable: true },
    force: { type: 'boolean' },
    parent: { type: 'string' },
  };
  const schema = { properties, required: ['format', 'parent'], additionalProperties: false };
  const tool: any = { name: 'probe', source: 'mcp', parameters: schema };

  it.each([
    [{ parent: 'a' }, { parent: 'a' }, true],
    [{ parent: 'a', size: null }, { parent: 'a', size: null }, true],
    [{ parent: 7, force: null }, { parent: '7' }, true],
    [{ parent: null, force: 'true' }, { parent: null, force: true }, false],
    [{ parent: 'a', force: 'yes' }, { parent: 'a', force: 'yes' }, false],
    [{ more: 1 }, { more: 1 }, false],
  ])('%j go as %j, and past a rule that reads them: %s', (args, value, passesRule) => {
    expect(checkArguments(tool, { ...args }, () => false)).toEqual({ ok: true, value });
    expect(checkArguments(tool, { ...args }, () => true).ok).toBe(passesRule);
  });
});
