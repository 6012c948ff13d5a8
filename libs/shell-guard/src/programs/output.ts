import { decodeEscapes } from '../text/escapes.ts';
import { setOf } from '../text/names.ts';
import { Options } from '../text/options.ts';
import {
  COMPUTED,
  DECODED,
  DOWNLOADED,
  INHERITED,
  PRIVATE,
  derivedFrom,
  isKnown,
} from '../text/unknown-text.ts';
import { foundPaths, readFind } from './file-walkers.ts';

const DOWNLOADERS = setOf('curl wget fetch http https xh aria2c lynx nc ncat netcat socat telnet');
const SILENT = setOf('cd export set unset true false : sleep mkdir touch test [ local shift read');
const DIRECTIVE = /%%|%[-+ #\d.]{0,16}[a-z]/gi;
const PRINTF_ROUNDS_MAX = 64;

/** What `printf` prints. It uses its format again for as long as values are left. */
export function printed([format = '', ...values]: readonly string[]): string {
  let text = '';
  let used = 0;
  const next = (directive: string): string => {
    if (directive === '%%') return '%';
    const value = values[used] ?? '';
    used += 1;
    if (directive === '%b') return decodeEscapes(value);
    return directive === '%s' ? value : derivedFrom(value);
  };
  for (let round = 0; round < PRINTF_ROUNDS_MAX; round += 1) {
    text += decodeEscapes(format).replace(DIRECTIVE, next);
    if (used === 0 || used >= values.length) return text;
  }
  return text + derivedFrom(...values);
}

function echoed(args: readonly string[]): string {
  const start = args.findIndex((argument) => !/^-[neE]+$/.test(argument));
  const flags = args.slice(0, start).join('');
  const text = start < 0 ? '' : args.slice(start).join(' ');
  return (flags.includes('e') ? decodeEscapes(text) : text) + (flags.includes('n') ? '' : '\n');
}

function decodes(family: string, args: readonly string[], stdin: string | undefined): boolean {
  if (/^base(16|32|64|nc)$/.test(family)) return Options.of(args).has('-d -D --decode');
  if (family === 'xxd') return args.some((argument) => argument.startsWith('-r'));
  if (family === 'openssl') return args.includes('-d');
  // Scrambling text that the line spells out serves only to hide it.
  const isLiteral = stdin !== undefined && isKnown(stdin);
  return family === 'uudecode' || (isLiteral && family === 'rev');
}

const SECRET_FILE = /(^|\/)(\.env|\.netrc|\.npmrc|id_[a-z\d]+|credentials|etc\/(passwd|shadow))$/;
const unknownContent = (path: string): string => (SECRET_FILE.test(path) ? PRIVATE : COMPUTED);

const FOLDER_QUERY = /^(rev-parse|env|bin|root|prefix|--prefix|--print|--show-\w+)$/;
const PRINTS_FOLDER = setOf('pwd dirname mktemp realpath readlink');
const KNOWS_FOLDERS = setOf('git go npm pnpm yarn brew rustc poetry pipenv');

const printsFolder = (family: string, [first = '']: readonly string[]): boolean =>
  PRINTS_FOLDER.has(family) || (KNOWS_FOLDERS.has(family) && FOLDER_QUERY.test(first));

/** What a program prints, as far as that is known, and otherwise where it comes from. */
export function outputOf(
  family: string,
  args: readonly string[],
  stdin: string | undefined,
  readFile: (path: string) => string | undefined,
): string {
  if (SILENT.has(family)) return '';
  if (DOWNLOADERS.has(family) || args[0] === 's_client') return DOWNLOADED;
  if (decodes(family, args, stdin)) return DECODED;
  switch (family) {
    case 'echo':
      return echoed(args);
    case 'printf':
      return printed(args[0] === '--' ? args.slice(1) : args);
    case 'tee':
      return stdin ?? COMPUTED;
    case 'cat':
      return (args.length > 0 ? args : ['-'])
        .map((path) => readFile(path) ?? unknownContent(path))
        .join('');
    case 'base64':
    case 'base32':
    case 'xxd':
      return stdin !== undefined && isKnown(stdin) ? COMPUTED : derivedFrom(stdin ?? '', PRIVATE);
    case 'find':
      return foundPaths(readFind(args)).join('\n');
    case 'which':
    case 'command':
    case 'type': {
      const [name, ...others] = Options.of(args).operands;
      return name !== undefined && others.length === 0 ? `${INHERITED}/${name}\n` : COMPUTED;
    }
    default: {
      const output = derivedFrom(stdin ?? '', ...args);
      return output === COMPUTED && printsFolder(family, args) ? `./${COMPUTED}` : output;
    }
  }
}
