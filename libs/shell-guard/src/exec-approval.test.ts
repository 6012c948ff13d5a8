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

it.each([
  'sort -o b a',
  'sort -rob a',
  'sort a --out=b',
  'sort -T -- -o b a',
  'sort --compress-prog=./x a',
  'sort $(cat flags) a',
  'sort *',
  'sed -i s/a/b/ f',
  'sed -Eni.bak p f',
  'sed s/a/b/ f --in',
  'sed -n "w b" a',
  'sed "s/a/b/gw b" a',
  'sed -e p -e "1{W b" -e "}" a',
  'sed "s/[/]/x/w b/" a',
  'sed "/a/e ls" a',
  'sed s,a,ls,e a',
  'sed -f script a',
  `sed '/${'[^a]'.repeat(40)}' a`,
  `awk '{ print > "b" }' a`,
  `awk '{ printf(";") >> $1 }' a`,
  `awk '/"/ { print | $1 } /"/' a`,
  `awk '{ $1 | getline }' a`,
  `awk '{ system($1) }' a`,
  'awk -i inplace 1 a',
  'awk -f script a',
  'uniq a b',
  'uniq -c ./*.txt',
  'xxd -r -ps a b',
  'tee b',
  'touch b',
  'mkdir -m 777 b',
  'pip --version',
  'git add -e',
  'git init --bare b',
  'git init --template=t',
  'git tag -d v1',
  'git branch -f main',
  'git checkout main',
  'tree -ao b',
  'yq -Pi .a=1 b',
  'file -C -m magic',
  'date -s now',
  'hostname other',
  'find . -name a -delete',
  'find . -fprint b',
  'find . -exec sed -i p {} +',
  'fd -Hx ./run',
  'rg --pre=./x a',
  'ag --pager ./x a',
  'ls | xargs sort',
  'git commit -m a',
  'git diff --outp=b',
  'git grep -O./x a',
  'git -c diff.external=ls diff',
  'git branch -D main',
  'git config a.b c',
  'python3 -c "print(1)"',
  'python3 -v < script',
  'perl -pi -e s/a/b/ f',
  'node script.js',
  'npm test',
  'make',
  'gcc a.c',
  'bash script.sh',
  'bash -lc ls',
  'env time -o b ls',
  './ls',
  './true',
  'PATH=. ls',
  'export GIT_EXTERNAL_DIFF=./x; git diff',
  'echo a > b',
  'cat a 2>> b',
  '{ ls; } &> b',
  '> b',
  'terraform plan; ls >| b',
])('asks before %s writes or runs something', (line) => {
  expect(verdictOf(line, 'full', 'on-miss')).toBe('ask');
});

it.each([
  'sort -rnk2 -to a | uniq -c | head -n 3',
  '/usr/bin/sort --reverse ./*.txt 2>/dev/null >&2',
  "sed -n '1,5p;/^we[a-z]*/Id;$=' a",
  "sed -E -e 's/write (.*)/e \\1/g' -e 's|[[:space:]]+|w|' a",
  `awk -F: '$3 > 9 || /a|b/ { print $1 }' a`,
  `awk '{ print $1 "|" $2 }' a`,
  'xxd -l 16 a',
  'ls | tee /dev/stderr',
  "find . -name '*.ts' -exec grep -l a {} +",
  'rg -n --pretty a src',
  'git -C app log --oneline -5 && git status -sb && git branch -a',
  'mkdir -p app/src && git init -q -b main app && git add -A . && git branch fix && git tag v1',
  'LC_ALL=C date -d yesterday +%F',
  'for name in $(ls); do wc -l "$name"; done',
  'timeout 5 bash -c "ls | wc -l"',
  'command -v node && node --version',
  'terraform plan > plan.txt',
])('lets %s run unasked', (line) => {
  expect(verdictOf(line, 'full', 'on-miss')).toBe('allow');
});

it('lets only a listed program write by redirection', () => {
  expect(verdictOf('true > out', 'allowlist', 'on-miss')).toBe('ask');
});
