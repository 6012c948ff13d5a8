import { Options } from '../text/options.ts';
import {
  allOf,
  anyOf,
  inlineCode,
  rulesOf,
  runs,
  runsSubcommand,
  type ShellRule,
} from './shell-rule.ts';

const NODE_INSTALL =
  'i|in|ins|inst|install|isntall|add|ci|clean-install|it|install-test|update|up|upgrade|dlx|create';
const NODE_VALUED = '--prefix -C --dir --cwd -w --workspace --filter';

export const packageInstall: ShellRule[] = rulesOf('package_install', [
  {
    reason: "This changes the system's packages.",
    matches: anyOf(
      runsSubcommand(
        'apt apt-get aptitude yum dnf microdnf tdnf zypper apk brew port snap flatpak pkg opkg choco winget scoop',
        '(re|local|group)?install|in|add|(dist-|full-)?upgrade|update|build-dep|(auto)?remove|purge|erase|del|uninstall|tap',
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
      runs('emerge add-apt-repository pkg_add xbps-install'),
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
      allOf(
        runsSubcommand('npm pnpm yarn bun cnpm', NODE_INSTALL, 'global add', 'workspace .* add'),
        ({ args }) => !/^(run|test|start)$/.test(Options.of(args, NODE_VALUED).operands[0] ?? ''),
      ),
      runs(
        'yarn bundle',
        (options, { args }) =>
          Options.of(args, '--cwd').operands.length === 0 && !options.has('-v -h --version --help'),
      ),
      runs('npx', (_, { args }) => Options.leading(args, '-p').has('-y --yes -p --package')),
      runsSubcommand(
        'pip pipx pipenv poetry pdm pixi rye',
        'install|add|sync|update|upgrade|inject|download',
      ),
      runsSubcommand('pipx', 'run'),
      runsSubcommand('python', 'setup\\.py install|develop'),
      runsSubcommand('uv', 'add|sync', 'pip|tool|python install|sync', 'tool run'),
      runs('uv', (options) => options.has('--with')),
      runsSubcommand('conda mamba micromamba', 'install|create|update', 'env create|update'),
      runsSubcommand(
        'gem bundle cargo go composer luarocks cabal opam deno stack vcpkg conan tlmgr',
        'install|add|get|require',
      ),
      runsSubcommand('gem bundle composer', 'update'),
      runsSubcommand(
        'rustup nvm fnm volta pyenv rbenv asdf mise sdk nix playwright',
        'install',
        'toolchain|component|target|profile install|add',
      ),
      runsSubcommand('mix dart flutter', 'deps\\.get', 'pub add|get'),
      inlineCode(/\binstall\.packages\(|^use CPAN;/),
      runsSubcommand('dotnet', 'add package', 'tool install'),
      runs('easy_install uvx pnpx cpan cpanm ensurepip'),
    ),
    blocks: [
      'npm ci',
      'npm --prefix app i left-pad',
      'yarn',
      'python3 -m pip install requests',
      '.venv/bin/pip3.12 -q install -e .',
      'uv pip install requests',
      'cargo install ripgrep',
      'python3 setup.py install',
      'rustup toolchain install nightly',
      `Rscript -e 'install.packages("sf")'`,
    ],
    allows: [
      'npm --silent run install',
      'npm test',
      'npx tsc -p .',
      'pip list',
      'make install',
      'go build ./...',
    ],
  },
]);
