export { availability, serversOpenTo } from './availability.ts';
export { bridgedMistakes } from './bridged-mistakes.ts';
export { decide } from './decide.ts';
export type { Decision } from './decision.ts';
export { fits, matchesAny, namesBridgedTools } from './entries.ts';
export * from './exec-timeouts.ts';
export { type Use, usesOf } from './file-uses.ts';
export { mayPatch, pathFilterOf } from './found-paths.ts';
export { levelsOf } from './levels.ts';
export { judgesPaths, objectionToLinks } from './linked-paths.ts';
export { readsArguments } from './rules.check.ts';
export { ruleMistakes } from './rule-mistakes.ts';
export { asToolOf } from './server-content.ts';
export { withCliTips } from './shell/cli-access.ts';
export {
  customToolOf,
  customToolsFor,
  isDisplaced,
  renderCustomTool,
} from './shell/custom-tools.ts';
