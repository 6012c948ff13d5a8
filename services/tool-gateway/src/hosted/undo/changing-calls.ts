import { own } from '#config';
import { builtinTools, isFault } from '#contracts';
import { parsePatch, pathsOf } from '#patch';
import type { Invocation } from '#tool-kit';

import { GENERATORS } from '../files/room.check.ts';

const COMMAND_TOOLS = new Set(['exec', 'process']);
const FILE_TOOLS = new Set(['write_file', 'edit', 'apply_patch']);
const QUIET_ACTIONS = new Set(['list', 'output']);

const changesFiles = (builtinName: string): boolean =>
  [COMMAND_TOOLS, FILE_TOOLS, GENERATORS].some((names) => names.has(builtinName));

/** Whether this names a built-in tool that never takes a checkpoint. */
export const leavesFilesAlone = (tool: string): boolean =>
  !changesFiles(tool) && builtinTools().some(({ name }) => name === tool);

/** Which of its workspace's files a call may change: these, any, or none. */
export function reachOf({ tool, args, snapshot }: Invocation): string[] | 'any' | undefined {
  if (tool.source === 'custom') return 'any';
  if (tool.source === 'mcp') {
    if (tool.upstream?.read_only) return undefined;
    const server = tool.upstream && own(snapshot.config.mcp_servers, tool.upstream.server);
    // A process that the tenant shares has no workspace.
    return server?.transport === 'stdio' && server.scope !== 'tenant' ? 'any' : undefined;
  }
  if (!changesFiles(tool.name)) return undefined;
  if (tool.name === 'process' && QUIET_ACTIONS.has(args.action as string)) return undefined;
  if (!FILE_TOOLS.has(tool.name)) return 'any';
  if (tool.name !== 'apply_patch') return [args.path as string];
  try {
    return parsePatch(args.patch as string, args.working_dir as string | undefined).flatMap(
      pathsOf,
    );
  } catch (error) {
    // The tool refuses the same patch.
    if (isFault(error)) return [];
    throw error;
  }
}
