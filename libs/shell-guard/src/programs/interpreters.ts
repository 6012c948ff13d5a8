import { tableOf } from '../text/names.ts';
import { Options } from '../text/options.ts';
import { argvLaunch, type Launch } from './launch.ts';

interface Interpreter {
  language: string;
  /** Flags whose value is code. */
  inline: string;
  /** Other flags that take a value. */
  valued: string;
}

const INTERPRETERS = tableOf<Interpreter>({
  'python pypy': { language: 'python', inline: '-c', valued: '-W -X' },
  'node nodejs bun tsx ts-node': {
    language: 'node',
    inline: '-e --eval -p --print',
    valued: '-r --require --import --loader --input-type',
  },
  perl: { language: 'perl', inline: '-e -E', valued: '-I -M -m' },
  ruby: { language: 'ruby', inline: '-e', valued: '-I -r -C' },
  php: { language: 'php', inline: '-r', valued: '-d -c' },
  'lua luajit': { language: 'lua', inline: '-e', valued: '-l' },
  deno: { language: 'node', inline: '--eval', valued: '' },
  'r rscript': { language: 'r', inline: '-e', valued: '' },
  'tclsh expect': { language: 'tcl', inline: '-c', valued: '' },
  'pwsh powershell': { language: 'powershell', inline: '-c', valued: '' },
  'julia osascript groovy': { language: 'other', inline: '-e', valued: '' },
  'awk gawk mawk nawk': { language: 'awk', inline: '-e --source', valued: '-F -v -f --file' },
});

const RUNS_NO_INPUT = /^(-V|--version|--help|--test|--check)$/;

/** Python's own options end at `-m` or `-c`. */
function pythonModule(args: readonly string[]): string[] | undefined {
  for (const [index, argument] of args.entries()) {
    const [, attached] = /^-[bBdEiIOqsSuv]*m(.*)$/.exec(argument) ?? [];
    if (attached !== undefined) return [attached, ...args.slice(index + 1)].filter(Boolean);
    const isValue = args[index - 1] === '-W' || args[index - 1] === '-X';
    if (argument === '-c' || (!argument.startsWith('-') && !isValue)) break;
  }
  return undefined;
}

/** Respells what getopt would misread. */
function asFlags(family: string, args: readonly string[]): readonly string[] {
  if (family === 'deno' && args[0] === 'run') return args.slice(1);
  if (family === 'deno' && args[0] === 'eval') return ['--eval', ...args.slice(1)];
  return family.startsWith('node') ? args.map((word) => (word === '-pe' ? '-e' : word)) : args;
}

export function interpreterLaunches(family: string, args: readonly string[]): Launch[] {
  const interpreter = INTERPRETERS.get(family);
  if (!interpreter) return [];
  const { language, inline, valued } = interpreter;
  const module = language === 'python' ? pythonModule(args) : undefined;
  if (module)
    return /^(pip|pipx|uv|poetry|ensurepip|venv)$/.test(module[0] ?? '') ? argvLaunch(module) : [];

  const options = Options.leading(asFlags(family, args), `${inline} ${valued}`);
  const sources = options.values(inline);
  const [first = '-'] = options.operands;
  if (language === 'awk' && sources.length === 0) {
    if (options.has('-f --file')) return [];
    sources.push(first);
  }
  if (sources.length === 0 && args.some((word) => RUNS_NO_INPUT.test(word))) return [];
  if (sources.length === 0) return [{ kind: 'file', path: first, language }];
  const imports = options.values('-M -r').map((name) => `use ${name};`);
  return [{ kind: 'code', language, source: [...imports, ...sources].join('\n') }];
}
