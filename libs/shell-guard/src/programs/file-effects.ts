import { baseName, setOf, tableOf } from '../text/names.ts';
import { Options } from '../text/options.ts';
import { SED_VALUED } from './embedded-commands.ts';
import { foundPaths, readFind } from './file-walkers.ts';
import { splitGitArguments } from './git.ts';

type Targets = (args: readonly string[]) => string[];

export const CURL_VALUED = `-A -b -c -C -d -D -e -E -F -H -K -m -o -P -Q -r -T -u -U -w -x -X -y -Y
  -z --request --output --header --user --user-agent --write-out --data --data-raw --data-binary
  --output-dir`;
export const WGET_VALUED = '-O --output-document -P --directory-prefix -o -a -e -U -t -T --method';

const operands =
  (valued = '', skips = 0): Targets =>
  (args) =>
    Options.of(args, valued).operands.slice(skips);

const valuesOf =
  (flags: string, valued = flags): Targets =>
  (args) =>
    Options.of(args, valued).values(flags);

const orHere = (folders: string[]): string[] => (folders.length > 0 ? folders : ['.']);

/** A compressor replaces its operands, unless it only prints. */
const compressed: Targets = (args) => {
  const options = Options.of(args, '-S');
  return options.has('-c --stdout --to-stdout -l --list -t --test') ? [] : options.operands;
};

const following =
  (flag: string): Targets =>
  (args) =>
    args.filter((_, index) => args[index - 1] === flag);

/** The last operand, and the names that the sources get if it is a folder. */
const destination: Targets = (args) => {
  const options = Options.of(args, '-t --target-directory -S -m --mode -o -g -e --exclude');
  const sources = [...options.operands];
  const [folder] = options.values('-t --target-directory');
  const target = folder ?? (sources.length > 1 ? sources.pop() : undefined);
  if (target === undefined) return [];
  return [target, ...sources.map((source) => `${target}/${baseName(source)}`)];
};

const editedInPlace =
  (valued: string, scriptFlags: string): Targets =>
  (args) => {
    const options = Options.of(args, valued);
    if (!options.has('-i --in-place')) return [];
    return options.operands.slice(options.has(scriptFlags) ? 0 : 1);
  };

const tar: Targets = ([mode = '', ...rest]) => {
  const args = [mode.startsWith('-') ? mode : `-${mode}`, ...rest];
  const options = Options.of(args, '-C --directory -f --file');
  if (options.has('-x --extract --get')) return orHere(options.values('-C --directory'));
  return options.has('-c --create -r -u') ? options.values('-f --file') : [];
};

const find: Targets = (args) => {
  const command = readFind(args);
  const { expression } = command;
  const reports = expression.filter((_, at) =>
    /^-f(print[0f]?|ls)$/.test(expression[at - 1] ?? ''),
  );
  return expression.includes('-delete') ? [...reports, ...foundPaths(command)] : reports;
};

const git: Targets = (args) => {
  const { subcommand, rest } = splitGitArguments(args);
  if (subcommand === 'init') return operands('-b --initial-branch --template')(rest);
  return subcommand === 'clone' ? operands('-b --branch --depth -o -c', 1)(rest) : [];
};

const WRITERS = tableOf<Targets>({
  'rm rmdir unlink shred tee sponge mkfifo mknod rimraf vi vim nano ed ex': operands(),
  'dos2unix unix2dos venv virtualenv': operands('-p --python'),
  'gzip gunzip bzip2 bunzip2 xz unxz': compressed,
  'cc gcc g++ c++ clang clang++ ld go rustc pandoc': following('-o'),
  openssl: following('-out'),
  rename: operands('', 1),
  fallocate: operands('-l --length -o --offset'),
  zip: (args) => operands()(args).slice(0, 1),
  '7z 7za': valuesOf('-o'),
  'awk gawk': (args) => (args.includes('inplace') ? operands('-i -v -F', 1)(args) : []),
  'chmod chown chgrp chattr setfacl': operands('--reference'),
  mkdir: operands('-m --mode'),
  touch: operands('-d --date -r --reference -t'),
  truncate: operands('-s --size -r --reference'),
  'cp ln rsync scp': destination,
  install: (args) => (Options.of(args).has('-d') ? operands('-m -o -g')(args) : destination(args)),
  mv: (args) => [...destination(args), ...operands('-S')(args)],
  dd: (args) => args.flatMap((argument) => /^of=(.*)/s.exec(argument)?.[1] ?? []),
  'sed gsed': editedInPlace(SED_VALUED, '-e --expression -f --file'),
  'perl ruby': editedInPlace('-e -E -M -I', '-e -E'),
  patch: (args) => operands('-p -i -d')(args).slice(0, 1),
  sort: valuesOf('-o --output'),
  unzip: (args) =>
    Options.of(args, '-d').has('-l -p -t -v -Z') ? [] : orHere(valuesOf('-d')(args)),
  curl: (args) => downloadsOf('curl', args),
  wget: (args) => downloadsOf('wget', args),
  git,
  tar,
  find,
});

/** The paths that a program creates, changes or removes. */
export const filesWrittenBy = (family: string, args: readonly string[]): string[] =>
  WRITERS.get(family)?.(args) ?? [];

/** The files that a downloader fills. */
export function downloadsOf(family: string, args: readonly string[]): string[] {
  if (family !== 'curl' && family !== 'wget') return [];
  const options = Options.of(args, family === 'curl' ? CURL_VALUED : WGET_VALUED);
  const named = options.values(family === 'curl' ? '-o --output' : '-O --output-document');
  const keepsName = family === 'curl' ? options.has('-O --remote-name') : named.length === 0;
  const files = keepsName ? options.operands.map(baseName) : named.filter((name) => name !== '-');
  const [folder] = options.values(family === 'curl' ? '--output-dir' : '-P --directory-prefix');
  const isInFolder = folder !== undefined && (keepsName || family === 'curl');
  return isInFolder ? files.map((file) => `${folder}/${file}`) : files;
}

/** The file that a program copies or moves, with each name that it may get. */
export function copiesOf(family: string, args: readonly string[]): [string, string][] {
  if (!/^(cp|mv|ln|install)$/.test(family)) return [];
  const [source, ...others] = Options.of(args, '-m --mode').operands;
  if (source === undefined || others.length !== 1) return [];
  return destination(args).map((copy) => [source, copy]);
}

const TEXT_ONLY = setOf('echo printf basename dirname');
const SEARCHERS = setOf('grep egrep fgrep rg ag sed awk');

/** The arguments that may name a file, also behind `--flag=` or `@`. Plain text is left out. */
export function pathsNamedBy(family: string, args: readonly string[]): string[] {
  if (TEXT_ONLY.has(family)) return [];
  let candidates = args;
  if (family === 'find') candidates = readFind(args).starts;
  if (SEARCHERS.has(family)) {
    const options = Options.of(args, '-e --regexp -f --file -A -B -C -m');
    const files = options.operands.slice(options.has('-e --regexp -f --file') ? 0 : 1);
    candidates = [...files, ...options.values('-f --file')];
  }
  return candidates
    .filter((argument) => !/\s/.test(argument))
    .map((argument) => argument.replace(/^(?:[\w-]+=){0,2}(?:@|(?:file|unix):\/\/)?/, ''));
}
