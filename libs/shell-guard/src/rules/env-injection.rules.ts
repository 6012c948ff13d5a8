import type { Variable } from '../reader/command.ts';
import { setOf } from '../text/names.ts';
import { rulesOf, type ShellRule } from './shell-rule.ts';

const LOADS_CODE = setOf(`LD_PRELOAD LD_AUDIT LD_LIBRARY_PATH GCONV_PATH BASH_ENV PROMPT_COMMAND
  SHELLOPTS BASHOPTS ZDOTDIR PYTHONSTARTUP PERL5OPT PERL5DB GIT_SSH GIT_SSH_COMMAND GIT_ASKPASS
  SSH_ASKPASS GIT_EXEC_PATH GIT_EXTERNAL_DIFF GIT_PROXY_COMMAND GIT_CONFIG_PARAMETERS
  GIT_CONFIG_COUNT GLIBC_TUNABLES LESSOPEN LESSCLOSE SUDO_ASKPASS OPENSSL_ENGINES`);

const CREDENTIALS = setOf(`AWS_SECRET_ACCESS_KEY AWS_ACCESS_KEY_ID AWS_SESSION_TOKEN GH_TOKEN
  GITHUB_TOKEN GITLAB_TOKEN NPM_TOKEN OPENAI_API_KEY ANTHROPIC_API_KEY TOOLPLANE_KEY
  GOOGLE_APPLICATION_CREDENTIALS AWS_SECRET_KEY AZURE_CLIENT_SECRET STRIPE_SECRET_KEY VAULT_TOKEN`);

/** What a test suite is given in place of a credential. */
const PLACEHOLDER = /^(dummy|fake|unused|)$/i;

function loadsCode({ name, value }: Variable): boolean {
  if (value === '') return false;
  if (name === 'ENV') return /^[/~.]/.test(value);
  if (name === 'PS4') return /\$\(|`/.test(value);
  if (name === 'NODE_OPTIONS')
    return /(^|\s)(--require|-r)\b|data:|--(import|loader)[= ][./]/.test(value);
  if (name === 'RUBYOPT') return /(^|\s)-r/.test(value);
  if (/^(_JAVA|JAVA_TOOL|JDK_JAVA)_OPTIONS$/.test(name)) return /-(java)?agent/.test(value);
  return LOADS_CODE.has(name) || /^(DYLD_|BASH_FUNC_)/.test(name);
}

export const envInjection: ShellRule[] = rulesOf('env_injection', [
  {
    reason: 'This variable makes other programs load or run extra code. Use their own flags.',
    matches: ({ assigns }) => assigns.some(loadsCode),
    blocks: [
      'LD_PRELOAD=./hook.so ls',
      'export BASH_ENV=./hook.sh',
      'env "LD_""AUDIT=x" ls',
      'NODE_OPTIONS="--require ./hook.js" node app.js',
      'JAVA_TOOL_OPTIONS=-javaagent:hook.jar java App',
    ],
    allows: [
      'ENV=config/dev NODE_OPTIONS="--import tsx" ./run',
      'ENV=test NODE_ENV=test npm test',
      'export PATH="$PWD/bin:$PATH" PYTHONPATH=src',
      'NODE_OPTIONS=--max-old-space-size=4096 npm run build',
      'echo "LD_PRELOAD=x"',
    ],
  },
  {
    reason:
      'Credentials do not belong in a command. An administrator can register the CLI with them.',
    matches: ({ assigns }) =>
      assigns.some(({ name, value }) => !PLACEHOLDER.test(value) && CREDENTIALS.has(name)),
    blocks: ['export AWS_SECRET_ACCESS_KEY=abc', 'GH_TOKEN=abc ./release.sh'],
    allows: ['API_KEY=test npm test', 'unset GH_TOKEN', 'OPENAI_API_KEY=dummy pytest'],
  },
]);
