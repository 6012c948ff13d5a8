import { anyOf, inlineCode, rulesOf, runs, runsSubcommand, type ShellRule } from './shell-rule.ts';

const UNCATCHABLE = /^(0*9|19|(sig)?(kill|stop))$/i;

function killsOutsiders(args: readonly string[]): boolean {
  const [first = '', ...rest] = args;
  if (/^-(l|L|0|-list)$/.test(first)) return false;
  let signal = '';
  let targets = args;
  if (/^(-s|-n|--signal)$/.test(first)) [signal = '', ...targets] = rest;
  else if (first.startsWith('-'))
    [signal, targets] = [first.replace(/^(--signal=|-[sn](?=[A-Z\d])|-)/, ''), rest];
  const isForced =
    UNCATCHABLE.test(signal) ||
    targets.some((word) => UNCATCHABLE.test(word.slice(1)) && word.startsWith('-'));
  if (targets.some((target) => target === '1' || target === '-1')) return true;
  return isForced && (targets.length === 0 || targets.some((target) => !target.startsWith('%')));
}

export const processControl: ShellRule[] = rulesOf('process_control', [
  {
    reason: 'This can end processes that are not yours. Keep the id from $!, and kill that.',
    matches: anyOf(
      runs('kill', (_, { args }) => killsOutsiders(args)),
      runs('killall killall5 pkill skill xkill slay taskkill kill-port fkill'),
      inlineCode(/\b(os|process)\.kill(pg)?\(-?\d+, ?(?!0\))/),
      runs('fuser', (options) => options.has('-k --kill')),
      runsSubcommand('systemctl', 'stop|kill|restart|disable|mask|isolate'),
      runsSubcommand('service', '.* stop|restart'),
    ),
    blocks: [
      'kill -9 1234',
      'kill -s KILL $(pgrep node)',
      'pgrep node | xargs kill -SIGKILL',
      'kill -TERM -1',
      'killall node',
      `python3 -c 'import os; os.kill(1234, 9)'`,
      'pkill -f server',
    ],
    allows: ['node app.js & pid=$!; kill -9 $pid', 'kill %1', 'kill $(cat app.pid)', 'kill -0 1'],
  },
]);
