import { z } from 'zod';
import { Fault } from '#contracts';
import { STATUS_FILTERS } from '../board/task-finder.ts';
import { RESULT_CHARACTERS_MAX, TEXT_CHARACTERS_MAX } from '../task/task-state.ts';

const SUBJECT_CHARACTERS_MAX = 500;
const DESCRIPTION_CHARACTERS_MAX = 32_000;
const BLOCKERS_MAX = 50;
const PRIORITY_MAX = 1_000_000;

const id = z.string().max(255);

export const taskArguments = z.strictObject({
  action: z.enum([
    'create',
    'list',
    'get',
    'search',
    'claim',
    'complete',
    'review',
    'approve',
    'reject',
    'assign',
    'update',
    'cancel',
    'retry',
    'comment',
    'progress',
    'attach',
    'ask_user',
    'clear_ask_user',
  ]),
  task_id: id.optional().describe('Default: the task that this run was started for.'),
  subject: z.string().max(SUBJECT_CHARACTERS_MAX).optional().describe('create, update.'),
  description: z
    .string()
    .max(DESCRIPTION_CHARACTERS_MAX)
    .optional()
    .describe('create, update. All that the teammate needs: it does not see your conversation.'),
  assignee: id.optional().describe('create, assign. Without one, any member may claim the task.'),
  priority: z.int().min(-PRIORITY_MAX).max(PRIORITY_MAX).optional().describe('Higher goes first.'),
  blocked_by: z
    .array(id)
    .max(BLOCKERS_MAX)
    .optional()
    .describe('create, update. Ids of tasks that must finish first.'),
  require_approval: z.boolean().default(false).describe('create. The result goes to review.'),
  task_type: z.enum(['general', 'request', 'note']).default('general'),
  result: z.string().max(RESULT_CHARACTERS_MAX).optional().describe('complete, review.'),
  text: z
    .string()
    .max(TEXT_CHARACTERS_MAX)
    .optional()
    .describe('A comment, a question, an answer, or the reason for reject or cancel.'),
  type: z
    .enum(['note', 'blocker'])
    .default('note')
    .describe('comment. A blocker fails the task and alerts the lead.'),
  status: z
    .enum(['', ...STATUS_FILTERS])
    .optional()
    .describe('list, search.'),
  query: z.string().max(1_000).optional().describe('search. Every word must occur.'),
  page: z.int().min(1).max(100_000).default(1),
  percent: z.int().min(0).max(100).optional().describe('progress.'),
  path: z.string().max(1_024).optional().describe('attach. A file in team/.'),
});
export type TaskArguments = z.output<typeof taskArguments>;

type TextName = 'subject' | 'assignee' | 'result' | 'text' | 'query' | 'path';

export function required(args: TaskArguments, name: TextName): string {
  const value = args[name];
  if (value?.trim()) return value;
  throw new Fault('invalid_arguments', `${args.action} needs ${name}.`);
}
