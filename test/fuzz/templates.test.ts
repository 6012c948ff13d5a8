import { expect } from '@jest/globals';
import fc from 'fast-check';
import { unwrap } from '#contracts';
import { compileTemplate, judgeTemplate, renderTemplate } from '#shell-guard';
import { property } from './property.ts';
import { startsMark } from './real-shell.ts';
import { awkwardValue, soup } from './values.ts';

const schema = { type: 'object', properties: { a: { type: 'string' } } };

const SYNTAX = String.raw`{{.a}} {{.b}} {{ }} { } . $ ${'${'} $( (( ) )) [ ] ' " \ ; | << # : - a eval sh -c`;
const anyTemplate = soup([...SYNTAX.split(' '), ' ', '\n', '`', '\ue000', '\ue001', '0']);

property(
  'templates: any template and value is taken or refused with a reason',
  1_000,
  fc.tuple(anyTemplate, awkwardValue),
  ([template, a]) => {
    const compiled = compileTemplate(template, schema);
    const rendered = compiled.ok ? renderTemplate(compiled.value, { a }) : compiled;
    if (rendered.ok) expect(judgeTemplate(rendered.value).verdict).toMatch(/allow|ask|deny/);
    else expect(rendered.error.message).toMatch(/\w+ \w+/);
  },
);

/** `%` is where the next layer goes. */
const QUOTINGS = ['"%"', "'%'", "$'%'", 'x%', '\\%', '$%', '$(echo %)', '`echo %`', '{%,b}'];
const EXPANSIONS = ['${u:-%}', '${v#%}', '${v/x/%}', '${v:%}', '${v[%]}', '$((%))', '$[%]'];
const STATEMENTS = [
  ['echo %', 'w=%; echo "$w"', 'w=(%)', 'cat <<E\n%\nE', 'cat <<< %', 'case % in %) ;; esac'],
  ['[[ % == % ]]', '[[ a =~ % ]]', '[ % -eq 1 ]', '[[ % -eq 1 ]]', '[[ -v % ]]', 'test -v %'],
  ['v[%]=1', 'w=([%]=1)', 'w=%; echo $((w))', 'w=%; echo ${!w}', 'w=%; echo ${v:w}', 'let %'],
  ['declare %', 'declare -i w=%', 'declare -a w=%', 'export w=%', 'read % <<< a', 'unset %'],
  ['printf %', 'printf -v % a', 'for w in %; do echo $w; done', 'echo a # %', 'w=%; echo ${w@P}'],
].flat();
const template = fc
  .tuple(
    fc.constantFrom(...STATEMENTS),
    fc.array(fc.constantFrom(...QUOTINGS, ...EXPANSIONS), { maxLength: 2 }),
  )
  .map((parts) => [...parts.flat(), '{{.a}}'].reduce((all, part) => all.split('%').join(part)))
  .map((line) => `v=(x y); ${line}`);
const value = fc
  .tuple(
    soup(["'", '"', '\\', ' ', '\nE\n', ')', '}', '{{.a}}'], 2),
    fc.constantFrom(
      '$(mark)',
      '`mark`',
      ';mark;',
      '\nmark\n',
      'v[$(mark)]',
      'v[$(mark)]=1',
      '($(mark))',
    ),
  )
  .map((parts) => parts.join(''));

property('templates: no value starts a program', 400, fc.tuple(template, value), ([text, a]) => {
  const compiled = compileTemplate(text, schema);
  if (!compiled.ok) return;
  const rendered = unwrap(renderTemplate(compiled.value, { a }));
  if (judgeTemplate(rendered).verdict !== 'deny') expect(startsMark(rendered.command)).toBe(false);
});
