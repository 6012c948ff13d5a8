import { launchesOf } from '../programs/launches.ts';
import { eitherOf } from '../text/names.ts';
import { isWithinAny } from '../text/paths.ts';
import { anyOf, inlineCode, rulesOf, runs, runsSubcommand, type ShellRule } from './shell-rule.ts';

const SECRET_NAME = /SECRET|TOKEN|PASSW|CREDENTIAL|_KEY|^TOOLPLANE_/i;
const WHOLE_ENVIRONMENT = eitherOf([
  /\b(p?print|log|dir|table|dumps?|stringify|entries|values)\((dict\(|\{ ?\.{3})?((os\.)?environ(\.copy\(\))?|process\.env) ?[),}]/,
  /\bfor\b[^\n;]{1,40} in (os\.environ|process\.env)(?![.[\w])/,
  /\b(pp?|puts|print) ENV(?![.[\w])|\$_(ENV|SERVER)(?!\[)|\bphpinfo\(/,
  /\bos\.environ\.items\(\)|^process\.env$/,
  /%ENV\b|\bin ENVIRON\b|\bENV\.(each|to_h|inspect)|\bgetenv\(\)/,
]);

export const envDump: ShellRule[] = rulesOf('env_dump', [
  {
    reason:
      'This prints the environment, which may hold secrets. Print one variable: echo "$NAME".',
    matches: anyOf(
      runs(
        'env',
        (options, { args }) =>
          launchesOf('env', args, undefined).length === 0 && !options.has('--version --help'),
      ),
      runs(
        'printenv',
        ({ operands }) => operands.length === 0 || operands.some((name) => SECRET_NAME.test(name)),
      ),
      runs('set', (_, { args }) => args.length === 0),
      runs(
        'export declare typeset readonly',
        (options) => options.operands.length === 0 && !options.has('-f -F'),
      ),
      runs('compgen', (options) => options.has('-e -v')),
      runs('ps', (_, { args }) => args.some((word) => /^[auxw]*e[auxw]*$/.test(word))),
      runsSubcommand('systemctl tmux', 'show-environment'),
      runs('find', (_, { args }) => /^\/proc\b/.test(args[0] ?? '') && args.includes('environ')),
      runs('jq', ({ operands }) => /^(env|\$ENV) ?($|\|)/.test(operands[0] ?? '')),
      inlineCode(WHOLE_ENVIRONMENT),
      ({ paths }) =>
        paths.some(
          (path) =>
            /^\/proc\/(self\/|.*\/e)[^/]*$/.test(path) &&
            isWithinAny(path, ['/proc/*/environ', '/proc/*/task/*/environ']),
        ),
    ),
    blocks: [
      'env',
      'A=1 env -0 B=2 | sort',
      'printenv',
      'printenv GH_TOKEN',
      'set | grep A',
      'export -p',
      'tr "\\0" "\\n" < /proc/$$/environ',
      'node -p process.env',
      `node -e 'for (const name in process.env) console.log(name)'`,
      `ruby -e 'p ENV'`,
      `jq -n 'env | keys'`,
    ],
    allows: [
      'env CI=1 npm test',
      'printenv HOME',
      'set -eu',
      'ps -ef',
      `python3 -c 'import os; print("CI" in os.environ)'`,
      'python3 -m venv env',
      'node -p process.env.HOME',
    ],
  },
]);
