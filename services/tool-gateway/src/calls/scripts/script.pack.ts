import { definePack } from '#tool-kit';
import { runCodeTool, type ScriptParts } from './run-code.tool.ts';

export const scriptPack = definePack<ScriptParts>({
  name: 'script',
  host: 'tool-gateway',
  tools: [runCodeTool],
});
