import fs from 'node:fs';
import path from 'node:path';
import { Command } from 'commander';
import { PACKAGE_ROOT } from '#contracts';
import { COMMANDS } from '../../apps/cli/src/commands.ts';
import { type Page, PAGES } from './pages.ts';

const program = new Command('toolplane').version('0');
for (const register of COMMANDS) register(program);
const { scripts } = JSON.parse(fs.readFileSync(path.join(PACKAGE_ROOT, 'package.json'), 'utf8'));

const INVOCATION = /(?:^|[;&|(] *)(?:\w+=\S+ )*(?:npx )?toolplane ((?:\\\||[^;&|)>\n])*)/gm;
const SOURCE_PATH =
  /(?<![\w./-])(?:\.ci|apps|clients|deploy|examples|libs|proto|scripts|services|test)\/\S*/g;
/** Paths in examples of agents' work, and in other people's packages. */
const NOT_OURS = /^(deploy\/(prod|\/)|test\/test-pages)/;

const exists = (file: string) => fs.existsSync(path.join(PACKAGE_ROOT, file));

/** What a page names that does not exist: pages, headings, files, scripts, commands and flags. */
export function mistakesIn(page: Page): string[] {
  const shell = page.blocks.filter(({ language }) => language === 'sh').map(({ code }) => code);
  const code = [...shell, ...page.spans].join('\n').replaceAll('\\\n', '');
  const bare = code.replace(/'[^'\n]*'|"[^"\n]*"/g, 'TEXT').replace(/(^| )#.*/gm, '');
  return [
    ...page.links.filter((link) => !resolves(link, page)).map((link) => `link ${link}`),
    ...[...bare.matchAll(SOURCE_PATH)]
      .map(([file]) => file)
      .filter((file) => !/[<*{…]/.test(file) && !NOT_OURS.test(file) && !exists(file))
      .map((file) => `file ${file}`),
    ...[...bare.matchAll(/\bnpm run (?:-s )?([\w:-]+)/g)]
      .filter(([, name]) => !Object.hasOwn(scripts, name!))
      .map(([line]) => line),
    ...[...bare.matchAll(INVOCATION)].flatMap(([, words]) =>
      unknownWords(program, words!.split(/[\s[\]]+/).filter(Boolean)),
    ),
  ];
}

export const targetOf = (link: string, { file }: Page) =>
  link.startsWith('#') ? file : path.join(path.dirname(file), link.replace(/#.*/, ''));

function resolves(link: string, page: Page): boolean {
  if (/^https?:/.test(link)) return true;
  const [file, anchor] = [targetOf(link, page), link.split('#')[1]];
  if (anchor === undefined) return exists(file);
  return PAGES.some((other) => other.file === file && other.anchors.includes(anchor));
}

function unknownWords(command: Command, words: string[]): string[] {
  const [first = '', ...rest] = words;
  const childNamed = (name: unknown) =>
    command.commands.find((child) => [child.name(), ...child.aliases()].includes(name as string));
  if (command.commands.length > 0 && /^[a-z]/.test(first)) {
    // A table may write several at once: `enable\|disable`.
    return first.split('\\|').flatMap((name) => {
      const child = childNamed(name);
      return child ? unknownWords(child, rest) : [`command ${command.name()} ${name}`];
    });
  }
  const usual = childNamed(Reflect.get(command, '_defaultCommandName')) ?? command;
  const flags = [command, usual].flatMap(({ options }) =>
    options.flatMap(({ long, short }) => [long, short]),
  );
  return words
    .flatMap((word) => /^--?[a-z][\w-]*/.exec(word) ?? [])
    .filter((flag) => flag !== '--help' && !flags.includes(flag))
    .map((flag) => `flag ${command.name()} ${flag}`);
}
