import { afterAll, beforeAll, expect } from '@jest/globals';
import fc from 'fast-check';
import { editorSchema, formatConfig, parseConfigSource } from '#config';
import { type Plane, startPlane } from '#testing';
import { property } from './property.ts';
import { awkwardText, awkwardValue, nearlyFitting, soup } from './values.ts';

const SAMPLE = `x-base: &base { tools: { profile: coding } }
tools: { forbid: [skill_manage], rate_limit_per_hour: 300 }
tenants:
  acme:
    secrets: { token: "\${TOKEN}" }
    tools:
      rules: [{ name: careful, tools: [edit], when: args.path == "a", verdict: ask }]
      exec_approval: { security: allowlist, allowlist: [make] }
    agents:
      coder: { <<: *base, settings: { exec: { timeout_seconds: 600 } } }
      lead: { context_files: { SOUL.md: Lead } }
    hooks: [{ name: review, tools: [exec] }]
    custom_tools:
      - name: greet
        description: Greets
        parameters: { type: object, properties: { who: { type: string, pattern: "^a" } } }
        command: echo {{.who}}
    secure_cli: [{ binary_name: gh, preset: gh, deny_args: [x], env: { GH_TOKEN: made-up }, grants: [coder] }]
    mcp_servers:
      docs: { transport: sse, url: "https://docs.example/", agent_grants: { coder: { tool_deny: [a] } } }
    teams: { crew: { lead: lead, members: [coder] } }
    links: [{ source: lead, target: coder }]
`;
const read = async (bytes: Buffer, name = 'a.yaml') =>
  (await parseConfigSource([{ name, bytes }], { TOKEN: 'made-up-token' })).document;

const YAML = [
  '\n',
  '  ',
  '\t',
  ': ',
  '- ',
  '? ',
  '[',
  ']',
  '{',
  '}',
  ',',
  '"',
  "'",
  '#',
  '|',
  '---\n',
];
const TAGS = [
  '&base ',
  '*base',
  '<<: ',
  '!!set ',
  '!!omap ',
  '!!binary ',
  '!!pairs ',
  '!!timestamp ',
  '.nan',
  '~',
];
const edits = fc.array(
  fc.tuple(fc.nat(SAMPLE.length), fc.nat(12), fc.oneof(soup([...YAML, ...TAGS], 3), awkwardText)),
  { minLength: 1, maxLength: 2 },
);

property(
  'configuration: a damaged file is read and written back, or refused by its name',
  150,
  fc.tuple(edits, fc.constantFrom<BufferEncoding>('utf8', 'utf8', 'utf16le', 'latin1')),
  async ([changes, encoding]) => {
    const text = changes.reduce(
      (all, [at, cut, add]) => all.slice(0, at) + add + all.slice(at + cut),
      SAMPLE,
    );
    const document = await read(Buffer.from(text, encoding)).catch((error) => {
      expect(error).toMatchObject({ name: 'Fault', message: expect.stringContaining('a.yaml') });
    });
    if (!document) return;
    const again = await read(Buffer.from(await formatConfig(document, 'yaml')));
    expect(JSON.stringify(again)).toBe(JSON.stringify(document));
  },
);

let plane: Plane;
let sample: any;
beforeAll(async () => {
  sample = ((await read(Buffer.from(SAMPLE))) as any).tenants.acme;
  plane = await startPlane({ config: { tenants: { acme: sample } } });
});
afterAll(() => plane?.stop());

const pathsIn = (value: any): string[][] =>
  Object.entries(Object(value) === value ? value : {}).flatMap(([key, child]) => [
    [key],
    ...pathsIn(child).map((rest) => [key, ...rest]),
  ]);

/** The sample with one value replaced, or with one key renamed. */
const mutated = () =>
  fc
    .tuple(fc.constantFrom(...pathsIn(sample)), awkwardValue, fc.option(awkwardText, { freq: 2 }))
    .map(([path, value, newKey]) => {
      const tenant = JSON.parse(JSON.stringify(sample));
      const [parent, key] = [
        path.slice(0, -1).reduce((node, step) => node[step], tenant),
        path.at(-1)!,
      ];
      if (newKey === null || Array.isArray(parent)) parent[key] = value;
      else {
        Object.defineProperty(parent, newKey, {
          value: parent[key],
          enumerable: true,
          configurable: true,
        });
        delete parent[key];
      }
      return tenant;
    });

/** The sample with one section drawn from the published schema. */
function drawn() {
  const schema: any = editorSchema();
  const { properties } = schema.properties.tenants.additionalProperties;
  const likely = { agent_id: ['coder'], source: ['lead'], target: ['coder'], when: ['true'] };
  const sections = Object.entries(properties).map(([key, part]) =>
    nearlyFitting(part, likely, schema).map((value) => ({ ...sample, [key]: value })),
  );
  return fc.oneof(...sections);
}

property(
  'configuration: a tenant is refused, or it works and its export changes nothing',
  80,
  () => fc.oneof(mutated(), drawn()),
  async (acme) => {
    const apply = async (document: unknown) =>
      (await plane.http('POST', '/v1/admin/apply', { body: { document, prune: true } })).body;
    const { error } = await apply({ tenants: { acme } });
    if (error)
      return expect(error).toMatchObject({ code: expect.stringMatching(/bad_request|too_large/) });
    await plane.settle();
    const listed = await plane.as('acme', 'coder').ask('tools.list');
    expect(['unavailable', 'internal']).not.toContain(listed.error?.code);
    const { document } = (await plane.http('GET', '/v1/admin/export')).body;
    expect(await apply(document)).toMatchObject({ changes: [] });
  },
);
