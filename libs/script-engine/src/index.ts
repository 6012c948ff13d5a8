export { declarationsOf } from './declarations.ts';
export type { ScriptThread } from './script-thread.ts';
export { ScriptThreads } from './script-threads.ts';
export type { Answer, Ending, RequestedCall } from './script.types.ts';
