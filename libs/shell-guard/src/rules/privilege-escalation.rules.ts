import { Options } from '../text/options.ts';
import { anyOf, rulesOf, runs, type ShellRule } from './shell-rule.ts';

const setsId = (mode = ''): boolean =>
  /^0*[2-7][0-7]{3}$|(^|,)[ugoa]*[+=][rwxXt]*s[rwxXt]*(,|$)/.test(mode);

export const privilegeEscalation: ShellRule[] = rulesOf('privilege_escalation', [
  {
    reason: 'Commands run as the agent and nobody else. Leave it out, and stay in the workspace.',
    matches: runs(
      'sudo sudoedit su doas pkexec runuser run0 gosu su-exec setpriv sg newgrp ksu gksudo',
    ),
    blocks: ['sudo ls', 'ls | /usr/bin/sudo tee list', 'su - admin', 'env s\\udo id'],
    allows: ['grep sudo notes.md', 'cat <<END\nthen use sudo\nEND', 'command -v sudo'],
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
    reason: "Accounts and passwords are the operator's to manage.",
    matches:
      runs(`useradd usermod userdel adduser deluser groupadd groupmod groupdel addgroup passwd
      chpasswd gpasswd chsh visudo vipw`),
    blocks: ['usermod -aG wheel me', 'echo a:b | chpasswd'],
    allows: ['getent passwd', 'id'],
  },
]);
