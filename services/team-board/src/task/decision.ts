import { type Refusal, refuse, type Result } from '#contracts';
import type { TaskEvent, TaskState } from './task.types.ts';

export type Decision = Result<TaskEvent[]>;

export const wrongStatus = ({ status }: TaskState, rule: string): Refusal =>
  refuse('tool_failed', `This task is ${status}. ${rule}`);

export const said = (text: string): { payload?: { text: string } } =>
  text ? { payload: { text } } : {};
