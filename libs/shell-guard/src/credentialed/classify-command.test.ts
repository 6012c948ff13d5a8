import { expect, it } from '@jest/globals';
import { classifyCommand } from './classify-command.ts';

const classify = (line: string) => classifyCommand(line, ['gh', 'git']);

it.each([
  ['gh pr list', 'gh', ['pr', 'list']],
  ['  /usr/bin/GH pr list\n', 'gh', ['pr', 'list']],
  [`gh api x --jq '.a | length'`, 'gh', ['api', 'x', '--jq', '.a | length']],
  ['gh api "a; $(b) `c` \\"$D\\"\n> e" \'\'', 'gh', ['api', 'a; $(b) `c` "$D"\n> e', '']],
  [
    'gh api repos/{owner}/{repo}?a=b -f x=*',
    'gh',
    ['api', 'repos/{owner}/{repo}?a=b', '-f', 'x=*'],
  ],
  ['git -C app fetch', 'git', ['-C', 'app', 'fetch']],
  ['git ls-remote origin', 'git', ['ls-remote', 'origin']],
  ['git submodule update --init', 'git', ['submodule', 'update', '--init']],
])('runs %j without a shell', (line, binary, args) => {
  expect(classify(line)).toEqual({ kind: 'credentialed', binary, args });
});

it.each([
  'gh pr list | head',
  'gh pr list > out',
  'gh pr list &',
  'gh pr list\nls',
  'gh api $(cat path)',
  'gh api $GH_TOKEN',
  'GH_HOST=example.test gh pr list',
  'echo "$(gh pr list)"',
  'sh -c "gh pr list"',
  'env nohup timeout 5 stdbuf -oL gh pr list',
  'ls | xargs gh api',
  'tool=gh; $tool pr list',
  'git add . && git push',
])('refuses %j with advice', (line) => {
  expect(classify(line)).toEqual({ kind: 'refused', reason: expect.stringContaining('alone') });
});

it.each([
  'echo gh',
  'which gh',
  'grep "gh auth" notes.md',
  'git status',
  'git add . && git commit -m "fetch and push" && git log | head',
  'git remote -v; git submodule status',
])('leaves %j to the shell', (line) => {
  expect(classify(line)).toEqual({ kind: 'shell' });
});
