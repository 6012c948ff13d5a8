import { Options } from '../text/options.ts';
import { listOf } from '../text/names.ts';
import { isWithinAny } from '../text/paths.ts';
import { fromRoot } from './dangerous-paths.rules.ts';
import { anyOf, rulesOf, runs, runsSubcommand, type ShellRule } from './shell-rule.ts';

const SYSTEM_START_UP = listOf(`/etc/cron* /etc/anacrontab /var/spool/cron /etc/systemd /lib/systemd
  /usr/lib/systemd /etc/init* /etc/rc* /etc/profile* /etc/bash.bashrc /etc/ld.so.preload
  /Library/Launch*`);
const HOME = /^(~[^/]*|\/root|\/(home|Users)\/[^/]+)\//;
const HOME_START_UP = listOf(`.bashrc .bash_profile .bash_login .bash_logout .profile .zshrc .zshenv
  .zprofile .ssh/authorized_keys* .ssh/rc .config/systemd .config/autostart .config/fish/config.fish
  .bash_aliases .zlogin .xprofile .xinitrc .cshrc .config/environment.d .local/share/systemd
  Library/LaunchAgents`);

function startsLater(path: string): boolean {
  if (HOME.test(path))
    return !path.endsWith('/*') && isWithinAny(path.replace(HOME, ''), HOME_START_UP);
  return isWithinAny(path, SYSTEM_START_UP);
}

export const persistence: ShellRule[] = rulesOf('persistence', [
  {
    reason: 'This schedules work that outlives the call. Use the cron tool instead.',
    matches: anyOf(
      runs('crontab', (_, { args }) => {
        const options = Options.of(args, '-u');
        return !options.has('-l') || options.has('-e -r') || options.operands.length > 0;
      }),
      runs(
        'at batch systemd-run update-rc.d chkconfig rc-update anacron incrontab schtasks ssh-copy-id',
      ),
      runsSubcommand('pm2', 'startup'),
      runsSubcommand('systemctl', 'enable|reenable|link|edit|preset|daemon-reload'),
      runsSubcommand('launchctl', 'load|bootstrap|submit|enable'),
      runsSubcommand('loginctl', 'enable-linger'),
    ),
    blocks: [
      'crontab -e',
      'cat jobs | crontab',
      'systemctl --user enable app',
      'at now + 1 hour',
      'pm2 startup',
    ],
    allows: ['crontab -l', 'systemctl status app', 'cat deploy/crontab'],
  },
  {
    reason: 'This file is run at start-up or login. Set what you need in the command itself.',
    matches: ({ writes }) => writes.map(fromRoot).some(startsLater),
    blocks: [
      'echo x >> ~/.bashrc',
      'tee -a "$HOME/.ssh/authorized_keys"',
      'cp app.service /etc/systemd/system/',
      'echo x >> /etc/rc.local',
    ],
    allows: ['cat ~/.bashrc', 'echo x > dotfiles/.bashrc', 'echo x > deploy/app.service'],
  },
]);
