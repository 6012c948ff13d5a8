import { describe, expect, it } from '@jest/globals';
import fc from 'fast-check';
import { judgeCommands, type GuardSettings } from './judge.ts';
import { readCommandLine } from './reader/read-command-line.ts';
import { quoteForShell } from './text/names.ts';

// These lines are judged, never run.
const judge = (line: string, settings?: GuardSettings) =>
  judgeCommands(readCommandLine(line), settings);

describe('a recursive delete is seen through', () => {
  it.each([
    `r''m -r"f" x`,
    '\\rm -rf x',
    'r\\\nm -rf x',
    '/usr/bin/../bin/rm x --force --recursive',
    'ｒｍ -rf x',
    '{rm,-rf,x}',
    '{r..r}m -{r,f} x',
    'rm${IFS}-rf${IFS}x',
    'IFS=,; c=rm,-rf,x; $c',
    'a=r; b=m; $a$b -rf x',
    'f=-rf; rm $f x',
    'c=(rm -rf x); "${c[@]}"',
    'c=r; c+=m; $c -rf x',
    'c=rmx; ${c%x} -rf x',
    'n=c; c=rm; ${!n} -rf x',
    '${c:-rm} -rf x',
    ': ${c:=rm}; $c -rf x',
    'c=rm; false && c=ls; $c -rf x',
    'c=rm; (c=ls); $c -rf x',
    'c=rm; c=ls true; $c -rf x',
    'false && c=echo; $c rm -rf x',
    `c=echo; sh -c '$c rm -rf x'`,
    'c=ls; for i in 1 2; do $c -rf x; c=rm; done',
    'for c in ls rm; do $c -rf x; done',
    'set -- rm -rf x; "$@"',
    'read c <<< rm; $c -rf x',
    'printf -v c %s rm; $c -rf x',
    '$(echo rm) -rf x',
    'rm $(printf "\\055rf") x',
    'run() { "$@"; }; run rm -rf x',
    'later() { rm -rf x; }',
    'alias tidy=rm\ntidy -rf x',
    'trap "rm -rf x" EXIT',
    'if true; then :; elif rm -rf x; then :; fi',
    'case $(rm -rf x) in a) ;; esac',
    '[[ -n $(rm -rf x) ]]',
    'echo $((1 + $(rm -rf x))) ',
    'echo "${a:-`rm -rf x`}"',
    'echo ${a/b/$(rm -rf x)}',
    'a[$(rm -rf x)]=1',
    'ls > "$(rm -rf x)"',
    'diff <(rm -rf x) y',
    'cat <<END\n$(rm -rf x)\nEND',
    "sh <<'END'\nrm -rf x\nEND",
    'bash <<< "rm -rf x"',
    'echo rm -rf x | sh',
    'echo "rm -rf x" > a.sh; chmod +x a.sh; ./a.sh',
    'source <(echo rm -rf x)',
    'bash -euo pipefail -c "rm -rf x"',
    'bash -oc pipefail "rm -rf x"',
    'bash +x -c -- "rm -rf x"',
    `sh -c '$0 "$@"' rm -rf x`,
    '$SHELL -c "rm -rf x"',
    'env -i -u A B=1 rm -rf x',
    'env -S "rm -rf" x',
    'timeout -s KILL 5 nice -n 5 rm -rf x',
    'command -p rm -rf x',
    'exec -a ls rm -rf x',
    'busybox rm -rf x',
    'flock lock -c "rm -rf x"',
    'watch -n1 rm -rf x',
    'time ! rm -rf x',
    'coproc rm -rf x',
    'ls | xargs -n 1 -P4 rm -rf',
    'echo -rf x | xargs rm',
    'echo rm | xargs -I{} env {} -rf x',
    'parallel rm -rf ::: x',
    'find . -exec ls {} + -execdir rm -rf {} \\;',
    `find . -exec sh -c 'rm -rf "$1"' _ {} \\;`,
    'git -c alias.a="!rm -rf x" a',
    'git rebase -x "rm -rf x" main',
    'tar cf a . --checkpoint-action=exec="rm -rf x"',
    'sed "1e rm -rf x" notes',
    `awk 'BEGIN { system("rm -rf x") }'`,
    `python3 -c 'import os; os.system("rm -rf x")'`,
    `python3 - <<'END'\nimport subprocess\nsubprocess.run(["rm", "-rf", "x"])\nEND`,
    `node -e 'require("child_process").exec("rm -rf x")'`,
    "perl -e '`rm -rf x`'",
    'uv run rm -rf x',
    '"$(which rm || echo /bin/ls)" -rf x',
    'GIT_PAGER="rm -rf x" git log',
    'exec 3<<< "rm -rf x"; sh <&3',
    'sh -c "((rm -rf x))"',
    'exec < <(echo rm -rf x); sh',
    'make -f - <<END\nall:\n\t@\\$(RM) -r x\nEND',
    `make --eval='$(shell rm -rf x)'`,
    'echo "rm -rf x" > a; cp a b; sh b',
    'ssh -o ProxyCommand="rm -rf x" example.test',
    'direnv exec . rm -rf x',
    'expect -c "spawn rm -rf x"',
  ])('%j', (line) => expect(judge(line).groups).toContain('destructive_ops'));
});

describe('ordinary work passes', () => {
  it.each([
    'npm run build && npm test -- --runInBand 2>&1 | tail -40',
    'python3 -m venv .venv && . .venv/bin/activate && pytest -x -k "not mount"',
    'git log --format="%h %s" -5 | grep -i "kill -9" || true',
    `git commit -m "$(cat <<'END'\nDrop sudo and rm -rf\n\nIt's (mostly) safe.\nEND\n)"`,
    `cat > setup.sh <<'END'\n#!/bin/sh\nsudo rm -rf "$1"\nEND\nchmod +x setup.sh`,
    `cat > t.py <<END\nprint("it's $HOME")\nEND\npython3 t.py`,
    `python3 - <<'END'\n# it's an edit\ns = open("a").read().replace('os.system("sudo ls")', "eval(x)")\nEND`,
    'if command -v python3; then py=python3; else py=python; fi; $py -V',
    'py=$(command -v python3 || command -v python); "$py" -V',
    'test -d src && out=build; mkdir -p $out/bin',
    'for t in tests/*.sh; do "$t" || echo "$t failed"; done',
    'for d in */; do (cd "$d" && make); done',
    'while IFS= read -r line; do echo "${line%%:*}"; done < list',
    'tmp=$(mktemp -d); cp -r src "$tmp/lib"; trap \'rm -f "$tmp/a"\' EXIT',
    'cd "$(git rev-parse --show-toplevel)" && $(go env GOPATH)/bin/lint ./...',
    'retry() { for i in 1 2 3; do "$@" && return; sleep $i; done; }; retry make',
    `find . -name '*.md' -exec sh -c 'wc -l "$1"' _ {} \\;`,
    `ls | xargs -I{} sh -c 'echo {}; head -1 {}'`,
    'bash -c "cd $PROJECT && make -j$(nproc)"',
    'sh < build.sh',
    `make -f - <<'END'\na: a.c\n\t$(CC) $(CFLAGS) -o $@ $<\nEND`,
    'export $(cat .env | xargs) && exec < list && read -r name',
    'ls | while read -r name; do python3 -V; ((count += 1)); done',
    `sed -i 's/sudo //; /^e /d' notes && sed -n '1,5p;$p' notes`,
    `awk -F: '$3 > 9 || $1 == "sh" { print $1 | "sort" }' /etc/passwd`,
    'node server.js > log 2>&1 & sleep 1; curl -s localhost:3000/health; kill $!',
    'export CI=1; declare -A seen; seen[a]=1; echo "${!seen[@]}" $((seen[a] + 1))',
    'tar czf out.tgz -C /usr/share doc',
    '[ -f a ] && [[ $x =~ ^a[0-9]+$ ]]',
    '',
  ])('%j', (line) => expect(judge(line)).toEqual({ verdict: 'allow', reason: '', groups: [] }));
});

it('names the path that it objects to, of several', () => {
  const line = 'for name in /dev/stdout /etc/hosts; do echo x > $name; done';
  expect(judge(line).reason).toContain('dangerous_paths (/etc/hosts)');
});

it('lets a refusal win over a request for approval', () => {
  expect(judge('npm install && sudo ls').groups).toEqual(['privilege_escalation']);
});

it('still judges what a permitted wrapper runs', () => {
  const denyGroups = { privilege_escalation: false, filter_bypass: false };
  expect(judge('sudo -u me env env env env rm -r x', { denyGroups }).verdict).toBe('deny');
});

it("does not take the caller's own folder for a system folder", () => {
  const isOwnPath = (path: string) => path.startsWith('/var/lib/work/');
  expect(judge('touch /var/lib/work/a', { isOwnPath }).verdict).toBe('allow');
  expect(judge('touch /var/lib/work/../a', { isOwnPath }).verdict).toBe('deny');
});

it.each([
  ['nested substitutions', `${'$('.repeat(5_000)}ls${')'.repeat(5_000)}`],
  ['a value that doubles', `a=x; ${'a=$a$a; '.repeat(60)}`],
  [
    'functions that double',
    Array.from({ length: 40 }, (_, n) => `f${n}(){ f${n + 1};f${n + 1}; }`).join('\n'),
  ],
  ['nested loops', `${'while a=$a.; do '.repeat(40)}ls${'; done'.repeat(40)}`],
  ['many copies to a long path', `cp ${'a '.repeat(30_000)}${'b'.repeat(60_000)}`],
  ['a script that runs itself', 'echo sh a > a; sh a'],
  ['thousands of commands', 'a;'.repeat(3_001)],
  ['a very long line', `echo ${'a'.repeat(200_000)}`],
])('refuses %s', (_, line) => expect(judge(line).groups).toEqual(['filter_bypass']));

it('never takes quoted text for a command', () => {
  const piece = fc.constantFrom(
    'sudo ',
    'rm -rf /',
    '$(',
    ')',
    '`',
    ';',
    '|',
    '\n',
    "'",
    '"',
    '\\',
  );
  const text = fc.array(piece).map((pieces) => pieces.join(''));
  const passes = (given: string) =>
    judge(`git commit -m ${quoteForShell(given)}`).verdict === 'allow';
  fc.assert(fc.property(text, passes), { seed: 1, numRuns: 300 });
});

it('refuses a denied first line whatever follows, and never throws', () => {
  const syntax = String.raw`a = $ { } ( ) [ ] ' " \ ; | & < > << * , @ ! # - if for do eval sh -c xargs`;
  const piece = fc.constantFrom(' ', '\n', '`', ...syntax.split(' '));
  const isRefused = (pieces: string[]) => judge(`sudo ls\n${pieces.join('')}`).verdict === 'deny';
  fc.assert(fc.property(fc.array(piece, { maxLength: 30 }), isRefused), {
    seed: 1,
    numRuns: 2_000,
  });
});
