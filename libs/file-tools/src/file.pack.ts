import { definePack } from '#tool-kit';

import { applyPatchTool } from './apply-patch.tool.ts';
import { editTool } from './edit.tool.ts';
import { globTool } from './glob.tool.ts';
import { grepTool } from './grep.tool.ts';
import { listFilesTool } from './list-files.tool.ts';
import { readFileTool } from './read-file.tool.ts';
import { writeFileTool } from './write-file.tool.ts';

export const filePack = definePack({
  name: 'file',
  host: 'tool-gateway',
  tools: [readFileTool, writeFileTool, editTool, applyPatchTool, listFilesTool, globTool, grepTool],
});
