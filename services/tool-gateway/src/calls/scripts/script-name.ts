import type { ToolSpec } from '#contracts';

export const RUN_CODE = 'run_code';

/** A tenant's own tool may have the name. */
export const isScriptTool = (tool: ToolSpec | undefined): boolean =>
  tool?.name === RUN_CODE && tool.source === 'builtin';
