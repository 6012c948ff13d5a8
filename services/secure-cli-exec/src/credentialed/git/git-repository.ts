import { Fault } from '#contracts';
import type { CommandOutcome } from '#sandbox';

/** Settings that say what to transfer, and cannot start a program or redirect a connection. */
const HARMLESS_SETTING = new RegExp(
  `^(${[
    'core\\.(repositoryformatversion|bare|logallrefupdates|ignorecase|precomposeunicode)',
    'extensions\\.(objectformat|partialclone|refstorage)',
    'remote\\..+\\.(url|pushurl|fetch|push|mirror|tagopt|prune|prunetags|skipfetchall)',
    'remote\\..+\\.(promisor|partialclonefilter)',
    'remote\\.pushdefault',
    'branch\\..+\\.(remote|pushremote|merge)',
    'push\\.(default|autosetupremote|followtags)',
    'fetch\\.(prune|prunetags)',
    'user\\.(name|email)',
  ].join('|')})$`,
);

/** Arguments: git and its global options. It prints four fields, then the settings, NUL between. */
export const INSPECT_SCRIPT = `
for question in --absolute-git-dir '--path-format=absolute --git-common-dir' --show-toplevel; do
  printf '%s\\0' "$("$@" rev-parse $question 2>/dev/null)"
done
printf '%s\\0' "$("$@" symbolic-ref --quiet --short HEAD 2>/dev/null)"
exec "$@" config --null --list`;

const quote = (text: string): string =>
  `"${text.replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n')}"`;

function lineOf([key, value]: [string, string]): string {
  const [section, ...rest] = key.split('.');
  const name = rest.pop();
  const header = rest.length > 0 ? `${section} ${quote(rest.join('.'))}` : section;
  return `[${header}] ${name} = ${quote(value)}\n`;
}

/** What an agent's repository looked like at one moment. Its folders are empty if there is none. */
export class Repository {
  readonly gitFolder: string;
  readonly commonFolder: string;
  readonly workTree: string;
  readonly branch: string;
  private readonly settings: [string, string][];

  constructor({ stdout }: Pick<CommandOutcome, 'stdout'>) {
    if (stdout.omittedBytes > 0) {
      throw new Fault('tool_failed', "The repository's configuration is too large. Shorten it.");
    }
    const [gitFolder = '', commonFolder = '', workTree = '', branch = '', ...entries] =
      stdout.head.split('\0');
    this.gitFolder = gitFolder;
    this.commonFolder = commonFolder;
    this.workTree = workTree;
    this.branch = branch;
    this.settings = entries.flatMap((entry): [string, string][] => {
      const [key = '', ...lines] = entry.split('\n');
      return HARMLESS_SETTING.test(key)
        ? [[key, lines.length > 0 ? lines.join('\n') : 'true']]
        : [];
    });
  }

  /** The only configuration that git reads while it holds a credential. */
  get frozenConfiguration(): string {
    return this.settings.map(lineOf).join('');
  }

  get remotes(): string[] {
    const names = this.settings.flatMap(([key]) => /^remote\.(.+)\.url$/.exec(key)?.[1] ?? []);
    return [...new Set(names)];
  }

  defaultRemote(forPush: boolean): string {
    const pushKeys = [`branch.${this.branch}.pushremote`, 'remote.pushdefault'];
    const keys = [...(forPush ? pushKeys : []), `branch.${this.branch}.remote`];
    const [configured] = keys.flatMap((key) => this.values(key).slice(-1));
    const [only, another] = this.remotes;
    return configured ?? (only && !another ? only : 'origin');
  }

  /** What is not the name of a remote is itself an address. */
  addressesOf(remote: string, forPush: boolean): string[] {
    const pushUrls = forPush ? this.values(`remote.${remote}.pushurl`) : [];
    const urls = pushUrls.length > 0 ? pushUrls : this.values(`remote.${remote}.url`);
    return urls.length > 0 ? urls : [remote];
  }

  private values(key: string): string[] {
    return this.settings.filter(([name]) => name === key).map(([, value]) => value);
  }
}
