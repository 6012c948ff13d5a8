import { describe, expect, it } from '@jest/globals';
import fc from 'fast-check';
import { isStandard } from '../catalogue/loose-schema.ts';
import { ApiDocument } from './document.ts';
import { operationsOf } from './operations.ts';
import { requestFor } from './request-builder.ts';

const read = (paths: object, schemas = {}) =>
  operationsOf(new ApiDocument({ openapi: '3.0.0', paths, components: { schemas } }), ['x-key']);
const sending = (schema: object, type = 'application/json') => ({
  requestBody: { content: { [type]: { schema } } },
});
const ref = (name: string) => ({ $ref: `#/components/schemas/${name}` });

async function caller(operation: object, path = '/a/{id}', others = {}) {
  const { offered, routes } = await read({
    [path]: { post: { operationId: 'it', ...operation } },
    ...others,
  });
  const api = {
    url: 'https://api.test/v1/',
    headers: { 'X-Key': 'own', Cookie: 'sid=own' },
    routes,
  };
  return (args: object) => requestFor(api, offered.get('it')!, { id: '1', ...args });
}

describe('a document', () => {
  const YAML = 'openapi: 3.1.0\npaths:\n  /a:\n    get: {}';

  it.each([
    YAML,
    `\uFEFF${YAML.replaceAll('\n', '\r\n')}`,
    '\uFEFF{"openapi":"3.0.0","paths":{"/a":{"get":{}}}}',
  ])('is read as %j', async (text) => {
    expect([...(await operationsOf(new ApiDocument(text), [])).offered.keys()]).toEqual(['get_a']);
  });

  it.each([
    [' ', 'empty'],
    ['./api.yaml', 'not OpenAPI 3'],
    ['openapi: 3.0.0', 'no paths'],
    ['a: [', 'neither JSON nor YAML'],
  ])('is refused as %j', (text, cause) => expect(() => new ApiDocument(text)).toThrow(cause));

  it.each([
    ['/a', sending({ $ref: 'https://other.test/a.json' }), 'outside the document'],
    ['/a', sending(ref('Missing')), 'does not exist'],
    ['/a', sending(ref('Loop')), 'circle'],
    ['/a', sending({}, 'multipart/form-data'), 'multipart/form-data'],
    ['/a', { operationId: 'good' }, 'an earlier operation'],
    ['/a', { parameters: [{ in: 'query' }] }, 'no name'],
    ['/{a}', { parameters: [{ name: 'a', in: 'path', style: 'matrix' }] }, 'matrix'],
    ['/../a', {}, 'must start'],
    ['@other.test/a', {}, 'must start'],
    ['/a', null, 'not an object'],
  ])('loses only the bad operation %s %j', async (path, post, cause) => {
    const { offered, skipped } = await read(
      { '/good': { get: { operationId: 'good' } }, [path]: { post } },
      { Loop: ref('Loop') },
    );
    expect([...offered.keys()]).toEqual(['good']);
    expect(skipped).toEqual([{ tool: expect.any(String), reason: expect.stringContaining(cause) }]);
  });

  it('gives small standard schemas for types that hold themselves or multiply', async () => {
    const level = (next: object) => ({
      type: 'object',
      properties: Object.fromEntries(Array.from('abcdefgh', (name) => [name, next])),
    });
    const schemas = {
      ...Object.fromEntries(
        Array.from({ length: 30 }, (_, at) => [`L${at}`, level(ref(`L${(at + 1) % 30}`))]),
      ),
      Tree: {
        required: ['id', 'name'],
        properties: {
          id: { readOnly: true },
          name: { type: 'string', nullable: true },
          up: ref('Tree'),
        },
      },
    };
    const { offered } = await read(
      { '/a': { post: sending(ref('L0')), put: sending(ref('Tree')) } },
      schemas,
    );
    const [wide, tree] = [...offered.values()].map(({ tool }) => tool.inputSchema as any);
    expect(JSON.stringify(wide).length).toBeLessThan(20_000);
    expect(wide.properties.body.properties.a.properties.b.description).toContain('not shown');
    expect(tree.properties.body).toEqual({
      required: ['name'],
      properties: {
        name: { anyOf: [{ type: 'string' }, { type: 'null' }] },
        up: { description: 'Its fields are not shown.' },
      },
    });
    expect([wide, tree].map(isStandard)).toEqual([true, true]);
  });
});

describe('a request', () => {
  it.each([
    [{}, ['a', 'b,c'], 'q=a&q=b%2Cc'],
    [{ explode: false }, ['a', 'b,c'], 'q=a,b%2Cc'],
    [{ style: 'pipeDelimited' }, [1, 2], 'q=1%7C2'],
    [{ style: 'deepObject' }, { a: { b: true } }, 'q%5Ba%5D%5Bb%5D=true'],
    [{ content: { 'application/json': {} } }, { a: 1 }, 'q=%7B%22a%22%3A1%7D'],
  ])('writes a query of %j', async (style, q, query) => {
    const call = await caller({ parameters: [{ name: 'q', in: 'query', ...style }] });
    expect(call({ q }).url).toBe(`https://api.test/v1/a/1?${query}`);
  });

  it('keeps any text as data, or refuses it', async () => {
    const parameters = [
      { name: 'q', in: 'query' },
      { name: 'h', in: 'header' },
    ];
    const call = await caller({ parameters });
    const tricky = fc.string({ unit: fc.constantFrom(...Array.from('./\\?#&=%2e; \r\nä@:{}')) });
    const property = fc.property(tricky, fc.constantFrom('id', 'q', 'h'), (value, name) => {
      let request;
      try {
        request = call({ [name]: value });
      } catch (error) {
        if (name !== 'q' && error.code === 'invalid_arguments') return;
        throw error;
      }
      const url = new URL(request.url);
      const expected = { id: '1', [name]: value };
      expect(url.pathname.split('/').map(decodeURIComponent)).toEqual(['', 'v1', 'a', expected.id]);
      expect([...url.searchParams]).toEqual(name === 'q' ? [['q', value]] : []);
      expect(request.headers.get('h')).toBe(name === 'h' ? value.trim() : null);
    });
    fc.assert(property, { seed: 1, numRuns: 500 });
  });

  it("never takes another operation's path", async () => {
    const others = {
      '/a/all': { post: { operationId: 'purge' } },
      '/a/{id}/secrets': { post: { operationId: 'reveal' } },
    };
    const call = await caller({}, '/a/{id}', others);
    for (const id of ['all', 'all/']) expect(() => call({ id })).toThrow('that of purge');
    expect(() => call({ id: 'x/secrets' })).toThrow('that of reveal');
    expect(call({ id: 'group/project' }).url).toBe('https://api.test/v1/a/group%2Fproject');
  });

  it('lets no argument replace a credential, and drops none in silence', async () => {
    const parameters = [
      ...['X-Key', 'Authorization', 'Host'].map((name) => ({ name, in: 'header' })),
      ...['sid', 'theme'].map((name) => ({ name, in: 'cookie' })),
    ];
    const call = await caller({ parameters });
    for (const name of ['X-Key', 'Authorization', 'Host', 'typo'])
      expect(() => call({ [name]: 'x' })).toThrow(`no argument ${name}`);
    expect(call({ sid: 'x', theme: 'a; b' }).headers.get('cookie')).toBe('sid=own; theme=a%3B%20b');
  });

  it('tells apart parameters of one name, and sends a form', async () => {
    const call = await caller({
      parameters: [{ name: 'id', in: 'query' }],
      ...sending({}, 'application/x-www-form-urlencoded'),
    });
    const { url, body } = call({ id_query: 2, body: { a: 'b&c', d: [1, 2] } });
    expect([url, String(body)]).toEqual(['https://api.test/v1/a/1?id=2', 'a=b%26c&d=1&d=2']);
  });
});
