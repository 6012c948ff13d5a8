import { listOf, setOf, tableOf } from '../text/names.ts';
import { Options } from '../text/options.ts';
import { scriptLaunches, type Launch } from './launch.ts';
import { SHELLS } from './shells.ts';

/** How to find the command in the arguments of a program that runs one. */
interface Wrapper {
  /** Subcommands, one of which must come first. */
  after?: string;
  /** Its own flags that take a value. */
  valued?: string;
  /** Its own operands before the command. */
  skips?: number;
  /** Flags whose value is shell text. */
  scripts?: string;
  /** Whether the command's words are joined and given to a shell. */
  joins?: boolean;
  /** Flags with which it runs nothing. */
  idle?: string;
}

const NPM_EXEC = { valued: '-p --package -w --workspace --prefix', scripts: '-c --call' };

const WRAPPERS = tableOf<Wrapper>({
  'nohup setsid busybox toybox unbuffer chronic eatmydata nocache catchsegv caffeinate': {},
  'linux32 linux64 valgrind firejail torsocks torify corepack cross-env dumb-init tini': {},
  'proxychains proxychains4 fakeroot rlwrap daemonize ssh-agent dbus-run-session': {
    valued: '-f',
  },
  'entr dotenv env-cmd watchexec': { valued: '-e -f -w -i --exts --watch --ignore' },
  direnv: { after: 'exec', skips: 2 },
  'mise asdf rbenv pyenv': { after: 'exec x' },
  exec: { valued: '-a' },
  time: { valued: '-f --format -o --output' },
  timeout: { valued: '-s --signal -k --kill-after', skips: 1 },
  nice: { valued: '-n --adjustment' },
  ionice: { valued: '-c --class -n --classdata', idle: '-p -P -u' },
  stdbuf: { valued: '-i --input -o --output -e --error' },
  'chrt taskset': { skips: 1, idle: '-p --pid' },
  'setarch faketime': { skips: 1 },
  'prlimit numactl setpriv systemd-run': { valued: '-p -u --unit --reuid --regid --groups' },
  chroot: { valued: '--userspec --groups', skips: 1 },
  'nsenter unshare': { valued: '-t --target -S -G -R --root' },
  'strace ltrace': { valued: '-e -o -p -s -u -E -P -a -b -I -X -O -S' },
  'xvfb-run': { valued: '-n -s -e -f -p -w --server-args --server-num' },
  sshpass: { valued: '-p -f -d -P' },
  flock: { valued: '-w --timeout -E --conflict-exit-code', skips: 1, scripts: '-c --command' },
  watch: { valued: '-n --interval -q --equexit', joins: true },
  'sudo doas pkexec': { valued: '-u --user -g --group -C -D --chdir -h -p --prompt -R -T -U' },
  'su runuser sg script': { valued: '-s --shell -u -g -G', skips: 1, scripts: '-c --command' },
  'gosu su-exec': { skips: 1 },
  ssh: { valued: '-b -c -D -E -e -F -i -J -L -l -m -O -o -p -R -S -W -w', skips: 1, joins: true },
  screen: { valued: '-S -c -t -h', idle: '-r -x -X -l' },
  tmux: {
    after: 'new new-session new-window split-window run-shell',
    valued: '-s -n -t -c',
    joins: true,
  },
  'npx bunx pnpx': NPM_EXEC,
  'npm pnpm yarn bun': { after: 'exec x dlx', ...NPM_EXEC },
  'uv poetry pipenv pdm hatch pixi rye conda mamba micromamba': {
    after: 'run',
    valued: '-n --name -p --prefix --python --with --project --directory --group --extra',
  },
  bundle: { after: 'exec' },
  perf: { after: 'stat record', valued: '-e -o -p -r -F' },
});

const PURE_WRAPPERS = setOf(`
  env command builtin exec eval time timeout nice ionice nohup setsid stdbuf busybox toybox xargs`);

/** Whether a program that starts another does nothing else worth judging. */
export const isPureWrapper = (family: string): boolean =>
  PURE_WRAPPERS.has(family) || SHELLS.has(family);

export function wrapperLaunches(family: string, args: readonly string[]): Launch[] {
  const wrapper = WRAPPERS.get(family);
  if (!wrapper) return [];
  const { after, skips = 0, scripts = '', idle = '' } = wrapper;
  const valued = `${wrapper.valued ?? ''} ${scripts}`;
  let options = Options.leading(args, valued);
  if (options.has(idle)) return [];
  if (after !== undefined && !listOf(after).includes(options.operands[0] ?? '')) return [];

  const sources = options.values(scripts);
  if (after !== undefined || skips > 0) {
    options = Options.leading(options.operands.slice(Math.max(skips, 1)), valued);
    sources.push(...options.values(scripts));
  }
  if (sources.length > 0) return scriptLaunches(sources);
  if (wrapper.joins) return scriptLaunches([options.operands.join(' ')]);
  const start = options.operands.findIndex((operand) => !/^\w+=/.test(operand));
  if (start < 0) return [];
  const assignments = options.operands.slice(0, start);
  return [{ kind: 'argv', argv: options.operands.slice(start), assignments }];
}
