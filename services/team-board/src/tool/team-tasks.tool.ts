import { ok } from '#contracts';
import { defineTool } from '#tool-kit';
import type { TaskActions } from './task-actions.ts';
import { taskArguments } from './task-arguments.ts';

export const teamTasksTool = defineTool({
  name: 'team_tasks',
  description:
    "Your team's task board. The lead may create, assign, update, approve, reject, cancel and retry. " +
    "A task's owner may complete, review (hand in for approval), progress and ask_user. " +
    'Anyone may list, get, search, claim, comment and attach. An assigned task starts by itself, ' +
    'and its result reaches the lead as a new message, so there is no need to poll.',
  capability: 'mutating',
  groups: ['team'],
  requires: 'team',
  paths: ['path'],
  resumable: true,
  input: taskArguments,
  async run(args, call, actions: TaskActions) {
    const answer = await actions.answer(args, call);
    return ok({ forLlm: JSON.stringify(answer), structured: answer, silent: true });
  },
});
