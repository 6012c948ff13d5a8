import { Fault } from '#contracts';

/** For each subcommand, the options that take the next word as their value, and the others. */
const SHALLOW = '--depth --shallow-since --shallow-exclude --filter -j --jobs --server-option';
const COMMON = '-q --quiet -v --verbose --progress -4 -6 --ipv4 --ipv6';
const OPTIONS = new Map(
  Object.entries({
    clone: {
      valued: `${SHALLOW} -b --branch -o --origin --revision`,
      plain: `-n --checkout --bare --mirror --single-branch --tags --sparse --reject-shallow
        --recursive --recurse-submodules --shallow-submodules --remote-submodules`,
    },
    fetch: {
      valued: `${SHALLOW} --deepen --refmap --negotiation-tip -o`,
      plain: `--all -m --multiple -a --append --atomic --unshallow --update-shallow --dry-run -f
        --force -k --keep -p --prune -P --prune-tags -t --tags -n --refetch --set-upstream -u
        --update-head-ok --show-forced-updates --write-fetch-head --porcelain --recurse-submodules`,
    },
    push: {
      valued: '-o --push-option',
      plain: `--all --branches --mirror --tags --follow-tags --prune -n --dry-run --porcelain -d
        --delete -f --force --force-with-lease --force-if-includes -u --set-upstream --atomic
        --thin --verify --recurse-submodules`,
    },
    'ls-remote': {
      valued: '--sort',
      plain: '-h --heads -b --branches -t --tags --refs --symref --exit-code --get-url',
    },
    archive: { valued: '--remote --format --prefix -o --output', plain: '' },
    remote: { valued: '', plain: '-n --dry-run -p --prune -a --auto -d --delete' },
  }),
);

export interface GitOption {
  name: string;
  value?: string;
}

/** A subcommand that talks to a remote, with its arguments taken apart. */
export interface Transfer {
  subcommand: string;
  options: GitOption[];
  operands: string[];
}

export const refusal = (message: string): Fault => new Fault('denied', message);

function splitOption(word: string, valued: string[]): [GitOption, string | undefined] {
  if (word.startsWith('--')) {
    const [name = word, ...value] = word.split('=');
    return [{ name, value: value.length > 0 ? value.join('=') : undefined }, undefined];
  }
  const [name, rest] = [word.slice(0, 2), word.slice(2)];
  if (rest === '') return [{ name }, undefined];
  return valued.includes(name) ? [{ name, value: rest }, undefined] : [{ name }, `-${rest}`];
}

/** Only listed options pass, since others (`--upload-pack`, `--template`, `-c`) start programs. */
export function parseTransfer(subcommand: string, args: readonly string[]): Transfer {
  const listed = OPTIONS.get(subcommand);
  if (!listed) throw refusal(`git ${subcommand} cannot be run with a credential.`);
  const valued = listed.valued.split(/\s+/);
  const known = new Set([...valued, ...`${COMMON} ${listed.plain}`.split(/\s+/)]);
  const transfer: Transfer = { subcommand, options: [], operands: [] };
  const words = [...args];
  for (let word = words.shift(); word !== undefined; word = words.shift()) {
    if (word === '--') transfer.operands.push(...words.splice(0));
    else if (!word.startsWith('-')) transfer.operands.push(word);
    else {
      const [option, bundled] = splitOption(word, valued);
      if (!known.has(option.name.replace(/^--no-/, '--'))) {
        const advice = 'Leave it out, or spell it in full.';
        throw refusal(
          `git ${subcommand} ${option.name} cannot be run with a credential. ${advice}`,
        );
      }
      if (valued.includes(option.name)) option.value ??= words.shift() ?? '';
      if (bundled) words.unshift(bundled);
      transfer.options.push(option);
    }
  }
  const disguised = transfer.operands.find((operand) => operand.startsWith('-'));
  if (disguised) throw refusal(`${disguised} cannot name a remote, a ref or a folder.`);
  return transfer;
}

export const optionOf = ({ options }: Transfer, ...names: string[]): GitOption | undefined =>
  options.findLast(({ name }) => names.includes(name));

function wordsOfOption({ name, value }: GitOption): string[] {
  if (value === undefined) return [name];
  return name.startsWith('--') ? [`${name}=${value}`] : [name, value];
}

export function wordsOf({ subcommand, options, operands }: Transfer): string[] {
  const flags = options.flatMap(wordsOfOption);
  if (subcommand !== 'remote') return [subcommand, ...flags, ...operands];
  const [verb = '', ...names] = operands;
  const isGeneral = (flag: string): boolean => flag === '-v' || flag === '--verbose';
  const ofVerb = flags.filter((flag) => !isGeneral(flag));
  return [subcommand, ...flags.filter(isGeneral), verb, ...ofVerb, ...names];
}
