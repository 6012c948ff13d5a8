import { cut } from '#tool-kit';
import { latestComments } from '../board/task-presenter.ts';
import type { Notice, Task } from '../task/task.types.ts';

/** Fits in a run's message even if every character has to be escaped. */
const MESSAGE_CHARACTERS_MAX = 80_000;
const INPUTS_CHARACTERS_MAX = 16_000;
const ATTACHMENTS = 'Attachments, for read_file (commands find the present file in team/):';

const HEADLINES: Record<Notice['kind'], [happened: string, advice: string]> = {
  completed: ['completed', ''],
  submitted: ['asks you to review', 'Use team_tasks to approve or reject it.'],
  failed: ['could not finish', 'Retry, assign or cancel it. Tasks that wait for it stay blocked.'],
  cancelled: ['cancelled', ''],
  stalled: ['has had no news of', 'It is stale. Retry, assign or cancel it.'],
  released: ['stopped working on', 'It is pending again. Assign it, or leave it to be claimed.'],
  asked: [
    'needs an answer from the user for',
    'Ask the user, then pass the answer on with team_tasks: clear_ask_user, with text.',
  ],
};

const titleOf = ({ brief, id }: Task): string => `task ${JSON.stringify(brief?.subject)} (${id})`;

const listed = (heading: string, lines: string[]): string =>
  lines.length > 0 ? [heading, ...lines.map((line) => `- ${line}`)].join('\n') : '';

const joined = (parts: (string | undefined)[]): string =>
  cut(parts.filter(Boolean).join('\n\n'), MESSAGE_CHARACTERS_MAX);

export function assignmentOf(task: Task, inputs: Task[]): string {
  const share = Math.floor(INPUTS_CHARACTERS_MAX / inputs.length);
  const describe = (input: Task): string =>
    [`${titleOf(input)}, ${input.status}:`, cut(input.result, share), ...input.attachments].join(
      ' ',
    );
  return joined([
    `You are assigned ${titleOf(task)} of the team ${task.origin.team}.`,
    task.brief?.description,
    'Your final answer is the result that the lead gets. Put files for the team in team/. ' +
      'If you cannot go on, say why with team_tasks: comment, of type blocker.',
    task.losses > 0 ? 'An earlier attempt was cut off, so some of it may be done already.' : '',
    listed('It builds on:', inputs.filter(({ brief }) => brief).map(describe)),
    listed(
      'Comments:',
      latestComments(task).map(({ by, type, text }) => `${by} (${type}): ${text}`),
    ),
    listed(ATTACHMENTS, task.attachments),
  ]);
}

export function newsOf(task: Task, { kind, from, text }: Notice): string {
  const [happened, advice] = HEADLINES[kind];
  return joined([
    `teammate:${from} ${happened} ${titleOf(task)}. ${advice}`.trim(),
    text,
    listed(ATTACHMENTS, task.attachments),
  ]);
}
