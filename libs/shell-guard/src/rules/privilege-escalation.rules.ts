import { Options } from '../text/options.ts';
import { anyOf, inlineCode, rulesOf, runs, runsSubcommand, type ShellRule } from './shell-rule.ts';

const setsId = (mode = ''): boolean =>
  /^0*[2-7][0-7]{3}$|(^|,)[ugoa]*[+=][rwxXt]*s[rwxXt]*(,|$)/.test(mode);

export const privilegeEscalation: ShellRule[] = rulesOf('privilege_escalation', [
  {
    reason: 'Commands run as the agent and nobody else. Leave it out, and stay in the workspace.',
    matches: anyOf(
      runs(
        'sudo sudo-rs sudoedit su doas pkexec runuser run0 gosu su-exec setpriv newgrp ksu gksudo dzdo pbrun',
      ),
      // With a flag or a subcommand first, `sg` is ast-grep.
      runs('sg', (_, { args }) => !/^(-.+|run|scan|test)$/.test(args[0] ?? '')),
      runsSubcommand('machinectl', 'shell|login'),
      inlineCode(/\bset(e|re|res)?[ug]id\(0/),
    ),
    blocks: [
      'sudo ls',
      'ls | /usr/bin/sudo tee list',
      'su - admin',
      'env s\\udo id',
      `python3 -c 'import os; os.setuid(0)'`,
    ],
    allows: [
      'grep sudo notes.md',
      'cat <<END\nthen use sudo\nEND',
      'command -v sudo',
      'sg -p pattern src',
    ],
  },
  {
    reason: "This lets a file run with another user's rights. Use plain modes, such as 755.",
    matches: anyOf(
      runs('chmod', ({ operands }) => setsId(operands[0])),
      runs('install', (_, { args }) =>
        Options.of(args, '-m --mode').values('-m --mode').some(setsId),
      ),
      runs('chown chgrp', ({ operands }) =>
        /(^|[:.])(root|0|wheel)($|[:.])/.test(operands[0] ?? ''),
      ),
    ),
    blocks: ['chmod u+s tool', 'chmod -R 4755 bin', 'install -m 6755 a b', 'chown root:root tool'],
    allows: ['chmod +x run.sh', 'chmod 0755 run.sh', 'chmod g-s shared', 'chown me notes.txt'],
  },
  {
    reason: "Accounts, passwords and security modules are the operator's to manage.",
    matches:
      runs(`useradd usermod userdel adduser deluser groupadd groupmod groupdel addgroup passwd
      chpasswd gpasswd chsh visudo vipw vigr newusers chage setenforce aa-disable aa-teardown`),
    blocks: ['usermod -aG wheel me', 'echo a:b | chpasswd'],
    allows: ['getent passwd', 'id'],
  },
]);
