import { Flags } from '../text/flags.ts';
import { listOf, setOf, tableOf } from '../text/names.ts';
import { Options } from '../text/options.ts';
import { isKnown } from '../text/unknown-text.ts';
import { SED_VALUED } from './embedded-commands.ts';
import { readFind } from './file-walkers.ts';
import { GIT_VALUED, splitGitArguments } from './git.ts';
import { isHarmlessSedScript } from './sed-script.ts';
import { shellOptions, SHELLS } from './shells.ts';

type Test = (args: readonly string[]) => boolean;

/** No argument makes one of these write a file or start a program. */
const ALWAYS_SAFE = setOf(`
  echo printf pwd read export local unset ls cat head tail wc grep egrep fgrep stat du df which type
  whoami id uname sleep seq basename dirname realpath readlink cut tr diff cmp comm join paste nl tac
  rev fold column jq od md5sum sha1sum sha256sum`);

const LEADING_GLOB = /^([*?]|\[[-!^]|[@+!]\()/;

/** What is known only when it runs could be any option, and so could a file's name. */
const isPlain = (word: string): boolean => isKnown(word) && !LEADING_GLOB.test(word);

const plainly =
  (...tests: Test[]): Test =>
  (args) =>
    args.every(isPlain) && tests.every((test) => test(args));

const without =
  (names: string, valuedLetters = ''): Test =>
  (args) =>
    !new Flags(args, { bundles: { valuedLetters }, shortens: true }).find(names);

const only =
  (forms: string): Test =>
  (args) =>
    args.every((word) => listOf(forms).includes(word));

const namesOneFile = (operands: readonly string[]): boolean =>
  operands.length <= 1 && !operands.some((file) => /[*?[]/.test(file));

export const isStream = (path: string): boolean =>
  /^\/dev\/(null|stdout|stderr|fd\/[12])$/.test(path);

const sedScripts: Test = (args) => {
  const options = Options.of(args, SED_VALUED);
  const given = options.values('-e --expression');
  return (given.length > 0 ? given : options.operands.slice(0, 1)).every(isHarmlessSedScript);
};

const awk: Test = (args) => {
  const { flags, operands } = Options.leading(args, '-F -v');
  const [program = ''] = operands;
  // A quote in a pattern or a comment starts no string, so there the strings are read as code.
  const code = /[/#]/.test(program) ? program : program.replace(/"(\\.|[^"\\])*"?/g, '""');
  const redirections = code.replace(/\|\||>=/g, '');
  const printing = redirections.slice(redirections.search(/print|$/));
  const pipesIn = code.includes('getline') && redirections.includes('|');
  return (
    flags.every(({ name }) => name === '-F' || name === '-v') &&
    !/system|@|\\\n/.test(code) &&
    !/[>|]/.test(printing) &&
    !pipesIn
  );
};

const find: Test = (args) => {
  const words = args.filter((_, at) => !/^-i?(name|path|wholename)$/.test(args[at - 1] ?? ''));
  const writes = readFind(args).expression.some((word) => /^-(delete|fprint.?|fls)$/.test(word));
  // The commands of -exec are judged by themselves.
  return args.every(isKnown) && words.every(isPlain) && !writes;
};

const GIT_READERS = setOf(`
  status log show diff blame grep shortlog describe ls-files ls-tree cat-file rev-parse rev-list
  show-ref for-each-ref merge-base name-rev check-ignore count-objects version`);

const namesOr =
  (flags: string): Test =>
  (args) =>
    only(flags)(args.filter((word) => word.startsWith('-')));

/** These list, or add to the repository's own records. Commits and checkouts run its hooks. */
const GIT_FORMS = tableOf<Test>({
  add: namesOr('-- -A -u -f -N -n -v --all --update --force --intent-to-add --dry-run --verbose'),
  init: namesOr('-q -b --quiet --initial-branch'),
  branch: namesOr('-a -r -v -vv -l --all --remotes --list --show-current --merged --no-merged'),
  tag: namesOr('-l --list'),
  'remote reflog': only('-l --list -v'),
  'stash worktree': (args) => args.join(' ') === 'list',
  config: ([action = '']) => /^(-l|--list|--get(-all|-regexp)?)$/.test(action),
});

const git: Test = (args) => {
  const { globals, subcommand = 'version', rest } = splitGitArguments(args);
  const { flags } = Options.of(globals, GIT_VALUED);
  if (!flags.every(({ name }) => /^(-C|-P|--no-pager|--version)$/.test(name))) return false;
  if (!GIT_READERS.has(subcommand)) return GIT_FORMS.get(subcommand)?.(rest) ?? false;
  return without('--output --ext-diff --filters -O --open-files-in-pager --help', 'SGe')(rest);
};

const asksVersion =
  (flags: string): Test =>
  (args) =>
    args.length === 1 && only(flags)(args);

const SAFE_FORMS = tableOf<Test>({
  sort: plainly(without('-o --output --compress-program', 'kt')),
  sed: plainly(without('-i -I --in-place -f --file', 'e'), sedScripts),
  awk: plainly(awk),
  git: plainly(git),
  find,
  rg: plainly(without('--pre --hostname-bin')),
  ag: plainly(without('--pager')),
  fd: plainly(without('-x -X --exec --exec-batch', 'eEt')),
  tree: plainly(without('-o -R')),
  file: plainly(without('-C --compile')),
  yq: plainly(
    without('-i --inplace --in-place -s --split-exp-file --security-enable-system-operator', 'op'),
  ),
  // The second file of each is its output.
  uniq: plainly((args) => namesOneFile(Options.of(args, '-f -s -w').operands)),
  xxd: plainly((args) =>
    namesOneFile(
      args.filter((word, at) => !/^-\w/.test(word) && !/^-[cglos]$/.test(args[at - 1] ?? '')),
    ),
  ),
  tee: (args) => Options.of(args).operands.every(isStream),
  date: plainly(without('-s --set', 'dfrI'), (args) =>
    Options.of(args, '-d --date -f -r').operands.every((format) => format.startsWith('+')),
  ),
  mkdir: plainly(namesOr('-p -v --parents')),
  hostname: only('-s -f -d -i -I --short --fqdn'),
  command: ([flag]) => flag === '-v' || flag === '-V',
  'node bun npm ruby perl php tsc': asksVersion('--version -v'),
  // Not pip, which imports from the home folder first.
  'python uv deno': asksVersion('--version -V'),
  'java javac gcc g++ cc clang make cmake': asksVersion('--version -version'),
});

/** Whether a program, with these arguments, changes no working file and runs nothing unseen. */
export const isSafeProgram = (family: string, args: readonly string[]): boolean =>
  ALWAYS_SAFE.has(family) || (SAFE_FORMS.get(family)?.(args) ?? false);

/** Whether a wrapper does no more than start the commands that are judged after it. */
export function isSafeWrapper(family: string, args: readonly string[]): boolean {
  if (family === 'time') return !Options.leading(args, '-f --format').has('-o --output');
  if (!SHELLS.has(family)) return true;
  // Otherwise it reads a script or a start-up file, which the guard does not see.
  const options = shellOptions(args);
  const readsFiles = options.has('-i -l --login --rcfile --init-file');
  return /^(ba|da)?sh$/.test(family) && options.has('-c') && !readsFiles;
}
