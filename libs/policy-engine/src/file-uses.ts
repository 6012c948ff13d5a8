import { builtinTools, isJsonObject, type JsonObject, type ToolSpec } from '#contracts';
import { type FilePatch, parsePatch, pathsOf, textOf } from '#patch';

/** One thing that a call does, as the call that would do just that. */
export interface Use {
  tool: ToolSpec;
  args: JsonObject;
}

/** A tool goes when the plain tool for its job is denied, or it would be a way round. */
const PLAIN_TOOLS = new Map([
  ['grep', 'read_file'],
  ['glob', 'list_files'],
  ['apply_patch', 'write_file'],
]);

let byName: Map<string, ToolSpec> | undefined;

export function builtinNamed(name: string): ToolSpec {
  byName ??= new Map(builtinTools().map((tool) => [tool.name, tool]));
  const tool = byName.get(name);
  if (!tool) throw new Error(`There is no built-in tool ${name}.`);
  return tool;
}

export function plainToolOf({
  name,
  groups,
}: Pick<ToolSpec, 'name' | 'groups'>): ToolSpec | undefined {
  const plain = groups.includes('builtin') ? PLAIN_TOOLS.get(name) : undefined;
  return plain === undefined ? undefined : builtinNamed(plain);
}

export const reading = (path: string): Use => ({
  tool: builtinNamed('read_file'),
  args: { path, offset: 0, column: 0 },
});

export const listing = (path: string): Use => ({
  tool: builtinNamed('list_files'),
  args: { path, offset: 0 },
});

/** Rules are written for one path and one replacement, so they see a call once for each. */
export function usesOf(tool: ToolSpec, args: JsonObject): Use[] {
  if (tool.source !== 'builtin') return [{ tool, args }];
  if (tool.name === 'apply_patch' && typeof args.patch === 'string') {
    const files = filesOf(args.patch, args.working_dir as string | undefined);
    return (
      files?.flatMap((file) => usesOfFile(file, args)) ?? [{ tool, args: { ...args, path: '.' } }]
    );
  }
  if (tool.name !== 'edit' || !Array.isArray(args.edits) || args.edits.length === 0)
    return [{ tool, args }];
  const { edits: _each, ...shared } = args;
  return args.edits.map((edit) => ({ tool, args: { ...shared, ...edit } }));
}

/** The tool refuses a patch that cannot be read, and says why. */
function filesOf(patch: string, folder: string | undefined): FilePatch[] | undefined {
  try {
    return parsePatch(patch, folder);
  } catch {
    return undefined;
  }
}

export function usesOfFile(file: FilePatch, args: JsonObject): Use[] {
  const [old_string, content] = [textOf(file, '-'), textOf(file, '+')];
  const changed = file.action === 'copy' ? [file.path] : pathsOf(file);
  const changes = changed.flatMap((path) => [
    { tool: asRulesSee(builtinNamed('apply_patch')), args: { ...args, path } },
    { tool: builtinNamed('write_file'), args: { path, content, append: false, deliver: false } },
    {
      tool: builtinNamed('edit'),
      args: { path, old_string, new_string: content, replace_all: false },
    },
  ]);
  // Under its new name, a file could be read in spite of a rule on the old one.
  return file.source === undefined ? changes : [...changes, reading(file.source)];
}

/** The tool, with the arguments that `usesOf` always gives to a rule. */
export function asRulesSee(tool: ToolSpec): ToolSpec {
  const { properties, required } = tool.parameters;
  if (tool.source !== 'builtin' || !isJsonObject(properties) || !Array.isArray(required))
    return tool;
  const given = (names: string[], more: JsonObject = {}): JsonObject => ({
    ...tool.parameters,
    properties: { ...properties, ...more },
    required: [...required, ...names],
  });
  if (tool.name === 'edit') return { ...tool, parameters: given(['old_string', 'new_string']) };
  if (tool.name !== 'apply_patch') return tool;
  return {
    ...tool,
    paths: ['path', 'working_dir'],
    parameters: given(['path'], { path: { type: 'string' } }),
  };
}
