export { callItAlone, classifyCommand, registeredBinary } from './credentialed/classify-command.ts';
export { deniedArguments } from './credentialed/denied-arguments.ts';
export { helpersOf, presetFor, presetOf, workspaceCodeFor } from './credentialed/presets.ts';
export { judgeApproval } from './exec-approval.ts';
export { judgeCommands, type GuardSettings, type Judgement } from './judge.ts';
export { splitGitArguments } from './programs/git.ts';
export type { Command } from './reader/command.ts';
export { readCommandLine } from './reader/read-command-line.ts';
export { flawOfInput, isKeystroke, runsItsInput, SHELL_PROCESS_PREFIX } from './shell-input.ts';
export {
  compileTemplate,
  renderTemplate,
  type RenderedCommand,
} from './templates/command-template.ts';
export { judgeInvocation } from './credentialed/judge-invocation.ts';
export { judgeTemplate } from './templates/judge-template.ts';
