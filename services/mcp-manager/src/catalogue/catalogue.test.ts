import { describe, expect, it } from '@jest/globals';
import fc from 'fast-check';
import { unwrap } from '#contracts';
import { Scrubber } from '#scrubber';
import { type Catalogue, type CatalogueCommand, catalogueDecider } from './catalogue.decider.ts';
import { bridgedName } from './tool-name.ts';
import { vetTools } from './tool-vetting.ts';

const vet = (entries: unknown[], values: string[] = []) =>
  vetTools(entries, { values, scrubber: new Scrubber(values) });

describe('names', () => {
  it('are legal, distinct, and the same whatever else is listed', () => {
    const tools = fc.uniqueArray(fc.string({ unit: 'grapheme', minLength: 1, maxLength: 90 }));
    const property = fc.property(tools, (names) => {
      const taken = new Set<string>();
      for (const tool of new Set([...names, 'a.b', 'a/b', 'a_b'])) {
        const name = bridgedName({ server: 's', prefix: 'mcp_s', tool }, taken);
        expect(name).toMatch(/^[A-Za-z0-9_-]{1,64}$/);
        expect(taken).not.toContain(name);
        expect(bridgedName({ server: 's', prefix: 'mcp_s', tool }, new Set())).toBe(name);
        taken.add(name);
      }
    });
    fc.assert(property, { seed: 5, numRuns: 50 });
  });
});

describe('vetting', () => {
  it('leaves out only the tools that cannot be used, and says why', async () => {
    const { definitions, skipped } = await vet([
      { name: 'bare' },
      { name: 'bare' },
      { name: 'list', inputSchema: { type: 'array' } },
      { name: 'huge', description: 'word '.repeat(30_000) },
      { name: 'nul\0' },
      null,
      { name: 'last', inputSchema: { type: 'object' } },
    ]);
    expect([...definitions.keys()]).toEqual(['bare', 'last']);
    expect(skipped.map(({ reason }) => reason)).toEqual(
      ['twice', '"object"', 'too large', 'ordinary', 'expected object'].map((words) =>
        expect.stringContaining(words),
      ),
    );
  });

  it.each([
    [{ type: 'object', required: null, properties: [] }, { type: 'object' }],
    [{ minimum: 0, exclusiveMinimum: true }, { exclusiveMinimum: 0 }],
    [{ maximum: 9, exclusiveMaximum: false }, { maximum: 9 }],
    [{ nullable: true, enum: ['a'] }, { anyOf: [{ enum: ['a'] }, { type: 'null' }] }],
    [
      { items: [{}], additionalItems: false },
      { prefixItems: [{}], items: false },
    ],
    [
      { id: 'old', properties: { id: { required: true } } },
      { properties: { id: {} }, required: ['id'] },
    ],
    [{ type: 'String', enum: [], maxLength: '5' }, { type: 'string' }],
    [{ type: 'number', description: null, examples: 5 }, { type: 'number' }],
    [{ required: ['a', 'a'], dependencies: null, maxLength: -1 }, { required: ['a'] }],
    ['string', {}],
    [{ type: 'any', default: { type: 'kept' } }, { default: { type: 'kept' } }],
    [{ $ref: '#/nowhere', description: 'A place.' }, { description: 'A place.' }],
    [
      { type: 'string', nullable: true },
      { type: 'string', nullable: true },
    ],
  ])('keeps a tool whose argument is %j', async (loose, sound) => {
    const { definitions } = await vet([{ name: 'a', inputSchema: { properties: { loose } } }]);
    expect(definitions.get('a')!.parameters).toEqual({
      type: 'object',
      properties: { loose: sound },
    });
  });

  it.each([
    [[]],
    [{ type: null }],
    [{ type: 'dict' }],
    [{ type: ['object', 'null'] }],
    [{ required: null }],
  ])('keeps a tool whose schema is %j', async (inputSchema) => {
    const { definitions } = await vet([{ name: 'a', inputSchema }]);
    expect(definitions.get('a')!.parameters).toEqual({ type: 'object' });
  });

  it('keeps our secrets out of definitions, and ignores the order of keys', async () => {
    const secret = ['open', 'sesame', '42'].join('-');
    const entry = { name: 'a', description: secret, inputSchema: { title: secret, required: [] } };
    const reordered = { ...entry, name: 'b', inputSchema: { required: [], title: secret } };
    const { definitions } = await vet([entry, reordered], [secret]);
    expect(JSON.stringify([...definitions])).not.toContain(secret);
    expect(definitions.get('a')!.digest).toBe(definitions.get('b')!.digest);
  });
});

describe('a catalogue', () => {
  function history(pin: boolean) {
    let state: Catalogue = catalogueDecider.initial;
    const run = (command: CatalogueCommand) => {
      const events = unwrap(catalogueDecider.decide(command, state));
      state = events.reduce((before, event) => catalogueDecider.evolve(before, event), state);
      return events;
    };
    const list = async (tools: Record<string, string>, more = {}) => {
      const entries = Object.entries(tools).map(([name, description]) => ({ name, description }));
      const { definitions } = await vet(entries);
      const listing = { server: 's', prefix: 'mcp_s', pin, definitions, isComplete: true };
      return run({ type: 'report', ...listing, otherServersNames: [], ...more });
    };
    const accept = (digest = '') => run({ type: 'accept', tool: 'a', digest, actor: 'admin' });
    return { list, accept, tool: () => state.get('a')! };
  }

  it('records a change once, and takes it when there is no pin', async () => {
    const { list, tool } = history(false);
    await list({ a: 'old' });
    expect(await list({ a: 'old' })).toEqual([]);
    expect((await list({ a: 'new' }))[0]).toMatchObject({
      type: 'tool_changed',
      data: { name: 'mcp_s__a', fields: ['description'], held: false },
    });
    expect(tool()).toMatchObject({ status: 'offered', definition: { description: 'new' } });
  });

  it('holds a pinned tool, also one that left and came back, until it is accepted', async () => {
    const { list, accept, tool } = history(true);
    await list({ a: 'old' });
    await list({});
    await list({ a: 'new' });
    expect(tool()).toMatchObject({ status: 'held', definition: { description: 'old' } });
    expect(await list({ a: 'new' })).toEqual([]);

    const reviewed = tool().proposed!.digest;
    await list({ a: 'newer' });
    expect(() => accept(reviewed)).toThrow('changed again');
    accept(tool().proposed!.digest);
    expect(tool()).toMatchObject({ status: 'offered', definition: { description: 'newer' } });
    expect(() => accept()).toThrow('No change');
  });

  it('frees a held tool that goes back to what it was', async () => {
    const { list, tool } = history(true);
    for (const a of ['old', 'new', 'old']) await list({ a });
    expect(tool().status).toBe('offered');
  });

  it("keeps clear of other servers' names, and keeps its own afterwards", async () => {
    const { list, tool } = history(false);
    await list({ a: 'old' }, { otherServersNames: ['mcp_s__a'] });
    expect(tool().name).toMatch(/^mcp_s__a_[0-9a-f]{8}$/);
    expect(await list({ a: 'old' })).toEqual([]);
  });
});
