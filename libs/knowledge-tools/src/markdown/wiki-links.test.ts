import { expect, it } from '@jest/globals';

import { findLinks, resolveLink } from './wiki-links.ts';

it.each(['\r\n', '\r'])('finds links as Obsidian writes them, in lines ending %j', async (end) => {
  const note = [
    '[[Plain]] [[plain|again]] [[Dir/Note#Heading|label]] ![[Embedded#^block]] ![[photo.png]]',
    '| [[Cell\\|label]] | [[#Own heading]] | `[[inline]]` %% [[comment]] %%',
    '[text](My%20Note.md#part) [web](https://example.com/a.md) [angled](<Other Note.md>)',
    '```js',
    'const grid = [[1, 2]];',
    '```',
    '[[After]]',
  ];
  expect(await findLinks(note.join(end))).toEqual([
    'Plain',
    'Dir/Note',
    'Embedded',
    'Cell',
    'My Note.md',
    'Other Note.md',
    'After',
  ]);
});

it.each([
  ['note', 'x/from.md', 'a/Note.md'],
  ['note', 'b/c/from.md', 'b/c/Note.md'],
  ['c/Note', 'from.md', 'b/c/Note.md'],
  ['../a/Note.md', 'x/from.md', 'a/Note.md'],
  ['Nickname', 'from.md', 'b/c/Note.md'],
  ['z/Note', 'from.md', undefined],
])('resolves %s from %s', (target, from, expected) => {
  const notes = [
    { path: 'b/c/Note.md', names: ['note', 'nickname'] },
    { path: 'a/Note.md', names: ['note'] },
  ];
  expect(resolveLink(target, from, notes)?.path).toBe(expected);
});
