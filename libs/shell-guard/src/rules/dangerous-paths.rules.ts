import { eitherOf, listOf } from '../text/names.ts';
import { isWithinAny } from '../text/paths.ts';
import { COMPUTED } from '../text/unknown-text.ts';
import { anyOf, rulesOf, runs, type ShellRule } from './shell-rule.ts';

const SYSTEM_FOLDERS = listOf(`/etc /root /boot /bin /sbin /usr /lib /lib32 /lib64 /opt /var /run
  /sys /proc /dev /snap /System /Library /private/etc`);
const WHOLE_TREES = ['/', '/home'];
/** What `find /` meets. */
const ANYWHERE = `/${COMPUTED}`;
const SCRATCH = eitherOf([
  /^\/(var\/tmp|var\/folders|proc\/self\/fd)(\/|$)/,
  /^\/dev\/(null|zero|full|tty|stdin|stdout|stderr|fd|shm|pts|tcp|udp)(\/|$)/,
]);
/** From a workspace, this many steps up can only be meant to reach the root. */
const CLIMB = /^(\.\.\/){3,}(?=(etc|root|boot|usr|var|proc|sys)(\/|$))/;
const SECRETS = listOf(
  '/etc/shadow* /etc/gshadow* /etc/sudoers* /etc/ssh/ssh_host_*_key /root/.ssh',
);

export const fromRoot = (path: string): string => path.replace(CLIMB, '/');

const isSystemPath = (path: string): boolean =>
  WHOLE_TREES.includes(path) || (isWithinAny(path, SYSTEM_FOLDERS) && !SCRATCH.test(path));

export const dangerousPaths: ShellRule[] = rulesOf('dangerous_paths', [
  {
    reason: 'This changes a system folder. Write inside the workspace or $TMPDIR instead.',
    matches: anyOf(
      ({ writes }) => writes.map(fromRoot).some(isSystemPath),
      runs('find rm chmod chown', (_, { writes }) => writes.includes(ANYWHERE)),
    ),
    blocks: [
      'echo x >> /etc/hosts',
      'cp tool /usr/local/bin/',
      'cd /etc && sed -i s/a/b/ hosts',
      'tee /tmp/../root/note',
      'touch /e?c/note',
      'echo x > ../../../../etc/hosts',
      'chmod -R 777 /',
      'cd /usr && tar xf ~/a.tar',
      'gzip /var/log/syslog',
      'go build -o /usr/local/bin/tool',
      'curl --output-dir /etc -O example.test/hosts',
      `python3 -c 'Path("/etc/hosts").write_text(text)'`,
      'find / -name core -delete',
      `python3 -c 'open("/etc/hosts", "a")'`,
    ],
    allows: [
      'cat /etc/os-release',
      'cp /etc/hosts .',
      'gunzip -c /var/log/syslog.2.gz',
      'cd /etc && wget -qO- example.test',
      `python3 -c 'open("/etc/hosts", "r")'`,
      'make 2>/dev/null >/tmp/log',
      'mkdir -p etc/app ../lib',
      'ln -s /usr/bin/python3 python',
    ],
  },
  {
    reason: "This file holds the machine's own secrets. Work with files in the workspace.",
    matches: ({ paths }) =>
      paths
        .map(fromRoot)
        .some(
          (path) =>
            /^\/(etc|root)\//.test(path) && isWithinAny(path, SECRETS) && !path.includes('/*'),
        ),
    blocks: ['cat /etc/shadow', 'base64 < /root/.ssh/id_rsa'],
    allows: ['grep /etc/shadow notes.md', 'ls /etc /root/*'],
  },
]);
