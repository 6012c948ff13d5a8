import type { SandboxConfig } from '#config';
import { headOf, type JsonObject } from '#contracts';
import { excerptAt } from '#scrubber';
import { inParts, type ToolOutput } from '#tool-kit';
import { failureOf, joinLines, type Pieces, roomIn } from '../output/outcome-presenter.ts';
import { hintFor } from '../output/sandbox-hints.ts';
import type { Page } from '../output/stream-window.ts';
import type { BackgroundProcess } from './background-process.ts';

const COMMAND_CHARACTERS_MAX = 200;

function factsOf({ id, pid, end }: BackgroundProcess): JsonObject {
  return {
    process_id: id,
    running: !end,
    ...(pid !== undefined && !end && { pid }),
    ...(end?.outcome && { exit_code: end.outcome.exitCode }),
  };
}

function stateOf({ id, pid, end, job, stopCause }: BackgroundProcess): string {
  if (!end) return `${id} is running, with pid ${pid}.`;
  if (stopCause) return `${id} was ended, because ${stopCause}.`;
  const failure =
    end.outcome && job && failureOf(end.outcome, job, 'That was its timeout_seconds.');
  return `${id} has ended. ${end.trouble ?? failure?.message ?? 'The command succeeded.'}`;
}

function hintOf(process: BackgroundProcess, stdout: string, stderr: string): string | undefined {
  const { job, end, request } = process;
  if (!job || process.stopCause) return undefined;
  const contacts = job.hosts.contacts.slice(process.contactsTold);
  process.contactsTold += contacts.length;
  const circumstances = { config: job.config, contacts, command: request.command, stdout, stderr };
  return hintFor(end?.outcome ?? { exitCode: 0 }, circumstances);
}

export const presentStart = (process: BackgroundProcess): ToolOutput => ({
  forLlm: `${stateOf(process)} Use the tool process with this process_id to read its output, write to it or stop it.`,
  structured: factsOf(process),
});

function piecesOf({ excerpt, droppedBytes }: Page, label = ''): Pieces {
  if (excerpt.text === '') return [];
  const dropped = `[${droppedBytes} bytes were dropped here, since they were not read in time. To keep all, send the output to a file.]\n`;
  return [label, droppedBytes > 0 ? dropped : '', excerpt];
}

/** What is new, which then counts as read. */
export function presentNews(process: BackgroundProcess, config: SandboxConfig): ToolOutput {
  const { stdout, stderr } = process.output;
  const room = roomIn(config);
  const out = stdout.read(stderr.hasNews ? Math.floor(room / 2) : room);
  const errors = stderr.read(Math.max(Math.floor(room / 2), room - out.excerpt.text.length));
  const total = (key: Exclude<keyof Page, 'excerpt'>): number => out[key] + errors[key];
  const shown = [piecesOf(out), piecesOf(errors, 'STDERR:\n')];
  const notes = [
    shown.flat().length === 0 && 'No new output.',
    total('waitingBytes') > 0 && `${total('waitingBytes')} more bytes wait: ask for output again.`,
    total('heldBytes') > 0 && 'The last word is unfinished, and will be shown when it is whole.',
    stateOf(process),
    hintOf(process, out.excerpt.text, errors.excerpt.text),
  ];
  return {
    ...inParts(...joinLines([...shown, [`[${notes.filter(Boolean).join(' ')}]`]])),
    structured: factsOf(process),
    truncated: total('droppedBytes') + total('waitingBytes') > 0,
  };
}

export function presentList(processes: BackgroundProcess[]): ToolOutput {
  const lines = processes.flatMap((process): Pieces => {
    const { command } = process.request;
    const start = excerptAt(command, 0, headOf(command, COMMAND_CHARACTERS_MAX).length);
    const after = headOf(start.after, COMMAND_CHARACTERS_MAX * 20);
    return [`${stateOf(process)} Command: `, { ...start, after }, after ? '…\n' : '\n'];
  });
  return {
    ...inParts(...lines, lines.length > 0 ? '' : 'There are no background processes.'),
    structured: { processes: processes.map(factsOf) },
  };
}
