import { expect, it } from '@jest/globals';
import { builtinTools } from '#contracts';
import { fromAliasArguments } from './alias-arguments.ts';

const exec = builtinTools().find(({ name }) => name === 'exec')!;
const sent = { command: 'ls', timeout: 1500, run_in_background: true, description: 'List' };

it.each(['Bash', 'proxy_Bash'])("gives %s's arguments the names and units of exec", (name) => {
  expect(fromAliasArguments(exec, name, sent)).toEqual({
    command: 'ls',
    timeout_seconds: 2,
    background: true,
  });
});

it("leaves a call by the tool's own name as it is", () => {
  expect(fromAliasArguments(exec, 'exec', sent)).toBe(sent);
});
