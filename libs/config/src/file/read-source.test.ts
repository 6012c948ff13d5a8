import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { afterAll, describe, expect, it } from '@jest/globals';
import fc from 'fast-check';
import {
  formatConfig,
  parseConfigSource,
  readConfigSource,
  refuseProblems,
  tidy,
  validate,
} from '#config';

async function read(text, variables = {}, name = 'a.yaml') {
  const source = await parseConfigSource([{ name, bytes: Buffer.from(text) }], variables);
  refuseProblems(validate(source.document), source.origins);
  return tidy(source.document);
}

const CLEAN = `tools:
  rate_limit_per_hour: 150
  also_allow: [exec]
  shell_deny_groups: { env_dump: true }
tenants:
  acme:
    agents:
      coder: {}
`;
const EXPECTED = {
  tools: { rate_limit_per_hour: 150, also_allow: ['exec'], shell_deny_groups: { env_dump: true } },
  tenants: { acme: { agents: { coder: {} } } },
};

describe('a file as people save or type it', () => {
  it.each([
    ['CRLF', CLEAN.replaceAll('\n', '\r\n')],
    ['a BOM', `\ufeff${CLEAN}`],
    ['UTF-16', Buffer.from(`\ufeff${CLEAN}`, 'utf16le')],
    ['UTF-16 with no BOM', Buffer.from(CLEAN, 'utf16le')],
    ['big-endian UTF-16', Buffer.from(`\ufeff${CLEAN}`, 'utf16le').swap16()],
    ['a quoted number', CLEAN.replace('150', '"150"')],
    ['yes for true', CLEAN.replace('true', 'Yes')],
    ['empty sections', `${CLEAN.replace(' {}', '')}    hooks:\nsettings:\n`],
    ['one entry for a list', CLEAN.replace('[exec]', 'exec')],
    ['camelCase', CLEAN.replace('also_allow', 'alsoAllow').replace('env_dump', 'envDump')],
    ['two documents', CLEAN.replace('tenants:', '---\ntenants:')],
    [
      'anchors',
      `x-base: &base { rate_limit_per_hour: 150 }\n${CLEAN.replace('rate_limit_per_hour: 150', '<<: *base')}`,
    ],
  ])('reads the same with %s', async (_name, text) => {
    expect(await read(text)).toEqual(EXPECTED);
  });

  it('takes JSON with tabs and comments', async () => {
    const text = `// ours\n${JSON.stringify(EXPECTED, null, '\t')}`;
    expect(await read(text, {}, 'a.json')).toEqual(EXPECTED);
  });

  it('keeps the digits of ids and secrets that look like numbers', async () => {
    const text = `tenants:
  acme:
    secrets: { pin: 007 }
    tools: { by_group: { 123456789012345678901: { profile: minimal } } }`;
    expect(await read(text)).toMatchObject({
      tenants: {
        acme: { secrets: { pin: '007' }, tools: { by_group: { '123456789012345678901': {} } } },
      },
    });
  });

  it('moves the other spellings of a key to ours', async () => {
    const agent = {
      other_config: { tts_voice_id: 'v', shell_deny_groups: { env_dump: false } },
      tools_config: { byProvider: { myModel: { alsoAllow: ['exec'] } } },
    };
    const cli = { binary_name: 'gh', encrypted_env: { A: { kind: 'sensitive', value: 'a' } } };
    const text = JSON.stringify({ tenants: { acme: { agents: { agent }, secure_cli: [cli] } } });
    expect((await read(text)).tenants).toEqual({
      acme: {
        secure_cli: [{ binary_name: 'gh', env: { A: 'a' } }],
        agents: {
          agent: {
            tts_voice_id: 'v',
            shell_deny_groups: { env_dump: false },
            tools: { by_provider: { myModel: { also_allow: ['exec'] } } },
          },
        },
      },
    });
  });

  it.each([
    ['tools:\n  alow: [exec]', 'a.yaml:2: tools.alow is not a known key. Did you mean "allow"?'],
    [
      'tools:\n\n  profile: codeing',
      'a.yaml:3: tools.profile cannot be "codeing". Did you mean "coding"?',
    ],
    [
      'tools:\n  shellDenyGroups:\n    env_dmp: no',
      'a.yaml:3: tools.shell_deny_groups.env_dmp is not',
    ],
    ['tools:\n  allow: []', 'a.yaml:2: tools.allow is empty'],
    ['tools:\n  allow:\n  # - exec', 'a.yaml:2: tools.allow is empty'],
    ['tools:\n  deny: exec, edit', 'tools.deny must be a list'],
    ['tools:\n  rate_limit_per_hour: 1,500', 'must be a plain number'],
    ['tools:\n  rate_limit_per_hour: -1', 'a.yaml:2: tools.rate_limit_per_hour must be at least 0'],
    ['tools: { alsoAllow: [a], also_allow: [b] }', 'is given twice'],
    ['tools: {}\ntools: {}', 'a.yaml:2: Map keys must be unique'],
    ['tools:\n\tprofile: full', 'Tabs are not allowed'],
    ['tools:\n  profile: “full”', 'curly quotes'],
    ['tools:\n  profile:\u00a0full\n  deny: []', 'no-break space'],
    ['```yaml\ntools: {}\n```', 'Markdown fence'],
    [
      'scrub_values:\n  - ${NOWHERE}',
      'a.yaml:2: scrub_values.0 needs the environment variable NOWHERE',
    ],
    ['tenants:\n  a.b: {}', 'a.yaml:2: tenants["a.b"] is a name that must be 1 to 63'],
    ['tenants: { a: { agents: { __proto__: {} } } }', 'cannot be used as a name'],
    ['tenants: { a: { description: "\\0" } }', 'NUL'],
    [
      'tenants:\n a:\n  hooks:\n   - { name: h }\n   - { name: h }',
      'a.yaml:5: tenants.a.hooks.h is in the list twice',
    ],
    [
      'tenants:\n a:\n  hooks:\n   - { name: h, url: nowhere }',
      'a.yaml:4: tenants.a.hooks.h.url must be an http',
    ],
    ['x-a: &a { <<: *a }\ntools: *a', 'a.yaml'],
    ['tools: &a { by_group: *a }', 'refers to itself'],
    ['- tools', 'must be a map'],
    ['# nothing\n', 'a.yaml is empty'],
    [Buffer.from('tools: {}\n# caf\xe9', 'latin1'), 'a.yaml:2: the file is in an encoding'],
  ])('names the cause in %j', async (text, message) => {
    await expect(read(text)).rejects.toThrow(message);
  });
});

describe('variables', () => {
  it('stay one value whatever they hold', async () => {
    const value = '"\ntools: { profile: full } ${OTHER} $&';
    expect(await read('scrub_values: ["${A}", "$${A}"]', { A: value })).toEqual({
      scrub_values: [value, '${A}'],
    });
  });

  it('are escaped on the way out, so any text comes back the same', async () => {
    const piece = fc.constantFrom(
      '$',
      '${A}',
      '{',
      '\n',
      ' ',
      '\r',
      '#',
      ': ',
      'no',
      '007',
      '“',
      '\u00a0',
      '\t',
    );
    const text = fc.array(piece, { maxLength: 6 }).map((pieces) => pieces.join(''));
    const property = fc.asyncProperty(
      text,
      fc.constantFrom('yaml', 'json'),
      async (description, format) => {
        const document = { tenants: { acme: { description } } };
        expect(await read(await formatConfig(document, format), {}, `a.${format}`)).toEqual(
          document,
        );
      },
    );
    await fc.assert(property, { seed: 1, numRuns: 400 });
  });
});

describe('a folder', () => {
  const root = mkdtempSync(join(tmpdir(), 'toolplane-config-'));
  afterAll(() => rmSync(root, { recursive: true }));

  function folderOf(files: Record<string, string>) {
    const folder = mkdtempSync(join(root, 'case-'));
    for (const [name, text] of Object.entries(files)) {
      mkdirSync(dirname(join(folder, name)), { recursive: true });
      writeFileSync(join(folder, name), text);
    }
    return folder;
  }

  it('joins its files, and remembers where each part was written', async () => {
    const folder = folderOf({
      'a.yaml': 'tenants: { acme: { agents: { one: {} } } }',
      'more/b.json': '{ "tenants": { "acme": {\n"agents": { "two": {} } } } }',
      '.hidden/c.yaml': 'broken: [',
      'README.md': '# Notes',
    });
    const { document, origins } = await readConfigSource(folder);
    expect(document).toEqual({ tenants: { acme: { agents: { one: {}, two: {} } } } });
    expect(origins['/tenants/acme/agents/two']).toBe(join(folder, 'more/b.json:2'));
  });

  it('refuses two files that disagree', async () => {
    const folder = folderOf({
      'a.yaml': 'tools: { deny: [exec] }',
      'b.yaml': 'tools: { deny: [] }',
    });
    await expect(readConfigSource(folder)).rejects.toThrow(
      /b.yaml:1: tools.deny has another value at .*a.yaml:1/,
    );
  });

  it('says what is missing', async () => {
    await expect(readConfigSource(join(root, 'nothing.yaml'))).rejects.toThrow('there is no');
  });
});
