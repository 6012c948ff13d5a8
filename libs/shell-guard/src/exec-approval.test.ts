import { expect, it } from '@jest/globals';
import { judgeApproval, type ExecApproval } from './exec-approval.ts';
import { readCommandLine } from './reader/read-command-line.ts';

const allowlist = ['terraform', 'docker ps*', 'sh'];
const verdictOf = (line: string, security: ExecApproval['security'], ask: ExecApproval['ask']) =>
  judgeApproval(readCommandLine(line), { security, ask, allowlist }).verdict;

it.each([
  ['deny', 'off', ['deny', 'deny', 'deny']],
  ['deny', 'on-miss', ['deny', 'deny', 'deny']],
  ['deny', 'always', ['deny', 'deny', 'deny']],
  ['allowlist', 'off', ['allow', 'deny', 'deny']],
  ['allowlist', 'on-miss', ['allow', 'ask', 'ask']],
  ['allowlist', 'always', ['ask', 'ask', 'ask']],
  ['full', 'off', ['allow', 'allow', 'allow']],
  ['full', 'on-miss', ['allow', 'allow', 'ask']],
  ['full', 'always', ['ask', 'ask', 'ask']],
] as const)('%s with ask %s judges listed, safe and other programs', (security, ask, verdicts) => {
  const lines = ['terraform plan', 'ls', 'curl example.test'];
  expect(lines.map((line) => verdictOf(line, security, ask))).toEqual(verdicts);
});

it.each([
  'terraform plan; curl x',
  'docker ps | curl x',
  'docker ps $(curl x)',
  'sh -c "curl x"',
  'docker run x',
  '$TOOL',
])('finds the unlisted program in %s', (line) => {
  expect(verdictOf(line, 'allowlist', 'off')).toBe('deny');
  expect(verdictOf(line, 'full', 'on-miss')).toBe('ask');
});

it('needs no entry for the language of the shell', () => {
  expect(verdictOf('cd infra && [ -f a ] && docker ps -a > out', 'allowlist', 'off')).toBe('allow');
});
