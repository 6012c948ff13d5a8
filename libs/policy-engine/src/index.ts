export { availability } from './availability.ts';
export { decide } from './decide.ts';
export type { Decision } from './decision.ts';
export { matchesAny } from './entries.ts';
export { levelsOf } from './levels.ts';
export { readsArguments } from './rules.check.ts';
export { withCliTips } from './shell/cli-access.ts';
export { customToolOf, customToolsFor, renderCustomTool } from './shell/custom-tools.ts';
