import { isJsonObject, type JsonObject, type ToolSpec } from '#contracts';
import { parseIfJson } from './repair.ts';

/** Gives the tool's own arguments for one of an alias. */
type Translation = (value: unknown) => JsonObject;

const named =
  (name: string): Translation =>
  (value) => ({ [name]: value });
const dropped: Translation = () => ({});

/** Ripgrep's types whose name is not simply their extension. */
const EXTENSIONS = new Map([
  ['c', 'c,h'],
  ['cpp', 'cpp,cc,cxx,hpp,hh,hxx,h'],
  ['csharp', 'cs'],
  ['html', 'html,htm'],
  ['js', 'js,jsx,mjs,cjs,vue'],
  ['kotlin', 'kt,kts'],
  ['markdown', 'md,markdown,mdx'],
  ['py', 'py,pyi'],
  ['python', 'py,pyi'],
  ['ruby', 'rb'],
  ['rust', 'rs'],
  ['sh', 'sh,bash,zsh'],
  ['ts', 'ts,tsx,mts,cts'],
  ['typescript', 'ts,tsx,mts,cts'],
  ['yaml', 'yaml,yml'],
]);

function globOfType(type: unknown): JsonObject {
  const extensions = EXTENSIONS.get(String(type)) ?? String(type);
  return { glob: extensions.includes(',') ? `*.{${extensions}}` : `*.${extensions}` };
}

const FILE = { file_path: named('path') };

/** By tool, the arguments that models have learned to send with `Read`, `Bash` and their like. */
const TRANSLATIONS = new Map<string, Record<string, Translation>>([
  ['read_file', FILE],
  ['write_file', FILE],
  ['edit', FILE],
  [
    'exec',
    {
      timeout: (ms) =>
        Number(ms) > 0
          ? { timeout_seconds: Math.ceil(Number(ms) / 1000) }
          : { timeout_seconds: ms },
      run_in_background: named('background'),
      description: dropped,
    },
  ],
  [
    'grep',
    {
      '-i': named('ignore_case'),
      '-A': named('after'),
      '-B': named('before'),
      '-C': named('context'),
      '-n': dropped,
      head_limit: (limit) => (limit === 0 ? {} : { limit }),
      type: globOfType,
    },
  ],
]);

/**
 * For a call by an alias. Rules, hooks and the journal then see the tool's own names. An argument
 * that is given under both names stays as it is, and validation refuses it.
 */
export function fromAliasArguments(tool: ToolSpec, calledName: string, received: unknown): unknown {
  // The name may still have the prefix that the agent's loop adds.
  const isAlias = tool.aliases?.some((alias) => calledName.includes(alias));
  const translations = isAlias && TRANSLATIONS.get(tool.name);
  if (!translations) return received;
  const given = typeof received === 'string' ? parseIfJson(received.trim()) : received;
  if (!isJsonObject(given)) return received;
  const args = { ...given };
  for (const [name, translate] of Object.entries(translations)) {
    if (args[name] === undefined) continue;
    const own = args[name] === null ? {} : translate(args[name]);
    if (Object.keys(own).some((key) => (args[key] ?? null) !== null)) continue;
    delete args[name];
    Object.assign(args, own);
  }
  return args;
}
