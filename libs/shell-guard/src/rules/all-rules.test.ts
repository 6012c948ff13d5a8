import { describe, expect, it } from '@jest/globals';
import { judgeCommands } from '../judge.ts';
import { readCommandLine } from '../reader/read-command-line.ts';
import { SHELL_RULES, wrongExamples } from './all-rules.ts';

const GROUPS = [...new Set(SHELL_RULES.map(({ group }) => group))];

it('judges every example as its rule says', () => {
  expect(wrongExamples(SHELL_RULES)).toEqual([]);
});

it('notices a wrong example, either way', () => {
  const rule = { ...SHELL_RULES[0]!, blocks: ['ls'], allows: ['sudo ls'] };
  expect(wrongExamples([rule])).toEqual(['ls', 'sudo ls']);
});

it('has rules for fifteen groups', () => expect(GROUPS).toHaveLength(15));

describe.each(GROUPS)('%s', (group) => {
  const commands = readCommandLine(SHELL_RULES.find((rule) => rule.group === group)!.blocks[0]!);

  it('is on by default, and names itself and the way forward', () => {
    const { verdict, reason } = judgeCommands(commands);
    expect(verdict).toBe(group === 'package_install' ? 'ask' : 'deny');
    expect(reason).toContain(`switch off ${group} in shell_deny_groups`);
  });

  it('is switched off by its own key and no other', () => {
    const others = Object.fromEntries(GROUPS.map((other) => [other, other === group]));
    expect(judgeCommands(commands, { denyGroups: { [group]: false } }).verdict).toBe('allow');
    expect(judgeCommands(commands, { denyGroups: others }).groups).toEqual([group]);
  });
});
