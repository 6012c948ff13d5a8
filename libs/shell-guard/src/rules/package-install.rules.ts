import { Options } from '../text/options.ts';
import { anyOf, rulesOf, runs, runsSubcommand, type ShellRule } from './shell-rule.ts';

const NODE_INSTALL =
  'i|in|ins|inst|install|isntall|add|ci|clean-install|it|install-test|update|up|upgrade|dlx';

export const packageInstall: ShellRule[] = rulesOf('package_install', [
  {
    reason: "This changes the system's packages.",
    matches: anyOf(
      runsSubcommand(
        'apt apt-get aptitude yum dnf microdnf tdnf zypper apk brew port snap flatpak pkg choco winget',
        '(re|local|group)?install|in|add|(dist-|full-)?upgrade|update|build-dep|remove|purge|erase|del|uninstall|tap',
      ),
      runs(
        'pacman yay paru',
        (options) =>
          options.has('-S -U -R --sync --upgrade --remove') && !options.has('-i --search --info'),
      ),
      runs(
        'dpkg rpm nix-env',
        (options) => options.has('-i -U --install --upgrade') && !options.has('-q --query'),
      ),
      runs('emerge add-apt-repository'),
    ),
    blocks: [
      'apt-get -y install jq',
      'yum --enablerepo epel install jq',
      'apk add jq',
      'dpkg -i a.deb',
    ],
    allows: ['apt list --installed', 'dpkg -l', 'rpm -qi jq', 'brew --prefix'],
  },
  {
    reason: 'Installing packages runs code from a registry.',
    matches: anyOf(
      runsSubcommand('npm pnpm yarn bun cnpm', NODE_INSTALL, 'global add', 'workspace .* add'),
      runs(
        'yarn bundle',
        (options, { args }) =>
          Options.of(args, '--cwd').operands.length === 0 && !options.has('-v -h --version --help'),
      ),
      runs('npx', (_, { args }) => Options.leading(args, '-p').has('-y --yes -p --package')),
      runsSubcommand('pip pipx pipenv poetry pdm', 'install|add|sync|update|upgrade|inject'),
      runsSubcommand('uv', 'add|sync', 'pip|tool|python install|sync'),
      runsSubcommand('conda mamba micromamba', 'install|create|update', 'env create|update'),
      runsSubcommand(
        'gem bundle cargo go composer luarocks cabal opam deno',
        'install|add|get|require',
      ),
      runsSubcommand('dotnet', 'add package', 'tool install'),
      runs('easy_install uvx cpan cpanm'),
    ),
    blocks: [
      'npm ci',
      'npm --prefix app i left-pad',
      'yarn',
      'python3 -m pip install requests',
      '.venv/bin/pip3.12 -q install -e .',
      'uv pip install requests',
      'cargo install ripgrep',
    ],
    allows: [
      'npm run install',
      'npm test',
      'npx tsc -p .',
      'pip list',
      'make install',
      'go build ./...',
    ],
  },
]);
