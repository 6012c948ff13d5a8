import type { InlineCode } from '../reader/command.ts';
import { decodeEscapes } from '../text/escapes.ts';
import { eitherOf, listOf } from '../text/names.ts';
import { COMPUTED } from '../text/unknown-text.ts';
import { argvLaunch, scriptLaunches, type Launch } from './launch.ts';

// Each alternative also ends at the end of the text, so that an open quote costs only one pass.
const QUOTED = String.raw`"(?:\\[^]|[^"\\\n])*"?|'(?:\\[^]|[^'\\\n])*'?`;
const BACKQUOTED = '`[^`]*`?';
const TRIPLE_QUOTED = `"""[^]*?(?:"""|$)|'''[^]*?(?:'''|$)`;
const TOKENS: Record<string, RegExp> = {
  python: new RegExp(`${TRIPLE_QUOTED}|${QUOTED}|#.*`, 'g'),
  node: new RegExp(`${QUOTED}|${BACKQUOTED}|//.*`, 'g'),
};
const OTHER_TOKENS = new RegExp(`${QUOTED}|${BACKQUOTED}`, 'g');
const RUNS_BACKQUOTES = ['perl', 'ruby', 'php'];

/** Sets the strings of a program apart, so that text which it merely handles is not judged. */
export function readInlineCode(language: string, source: string): InlineCode {
  const strings: string[] = [];
  const skeleton = source.replace(TOKENS[language] ?? OTHER_TOKENS, (token) => {
    if (/^[#/]/.test(token)) return '';
    const quoteLength = /^("""|''')/.test(token) ? 3 : 1;
    const text = token.slice(quoteLength, -quoteLength).replace(/\\(["'])/g, '$1');
    const reference = `"${strings.push(decodeEscapes(text)) - 1}"`;
    const runs = token.length > 2 && /^`.*`$/s.test(token) && RUNS_BACKQUOTES.includes(language);
    return runs ? `system(${reference})` : reference;
  });
  return { language, skeleton, strings };
}

const STARTERS = String.raw`system|popen|Popen|shell_exec|passthru|execSync|execFileSync|spawnSync|
  check_output|check_call|getoutput|os\.execute|os\.exec[lv]p?e?|pty\.spawn|subprocess\.(?:run|call)`;
const ARGUMENTS = String.raw`[\s(\[]{0,16}[frb]?((?:"\d+"[\s,\[]{0,32}){1,64})`;

function starterPattern({ language, strings }: InlineCode): RegExp {
  const names = [STARTERS.replace(/\s/g, '')];
  // Elsewhere these names mostly belong to regular expressions and databases.
  const startsProcesses = strings.some((text) => text.endsWith('child_process'));
  if (startsProcesses || RUNS_BACKQUOTES.includes(language)) names.push('exec|execFile|spawn');
  return new RegExp(String.raw`\b(?:${names.join('|')})\b${ARGUMENTS}`, 'g');
}

/** The commands that the code plainly hands to the system. */
export function commandsWithin(code: InlineCode): Launch[] {
  const textsOf = (references = ''): string[] =>
    (references.match(/\d+/g) ?? []).map((index) => code.strings[Number(index)] ?? '');
  const launches = [...code.skeleton.matchAll(starterPattern(code))].flatMap(([, references]) => {
    const texts = textsOf(references);
    const [first = ''] = texts;
    return /\s/.test(first) ? scriptLaunches([first]) : argvLaunch(texts);
  });
  if (code.language === 'tcl') {
    const started = code.skeleton.matchAll(/\b(?:exec|spawn) ([^;\n\]}]+)/g);
    return [...started].flatMap(([, words = '']) => argvLaunch(listOf(words)));
  }
  if (code.language !== 'awk') return launches;
  const pipes = [...code.skeleton.matchAll(/[^|]\|&? ?("\d+")|("\d+") ?\| ?getline/g)];
  const piped = pipes.flatMap(([, to, from]) => textsOf(to ?? from));
  const runsInput =
    /\bsystem ?\( ?\$\d/.test(code.skeleton) || piped.some((to) => /^(ba)?sh$/.test(to));
  return [...launches, ...scriptLaunches(runsInput ? [COMPUTED] : piped)];
}

const FILE_WRITE = eitherOf(
  [
    /\bopen\("(\d+)", ?(?:mode=)?"(\d+)"/,
    /\b(?:(?:writeFile|appendFile|unlink)(?:Sync)?|File\.write|os\.remove)\("(\d+)"/,
    /\bPath\("(\d+)"\)\.(?:write_\w+|unlink|touch)\b/,
    /\b(?:shutil\.(?:copy\w*|move)|copyFile(?:Sync)?)\("\d+", ?"(\d+)"/,
    /\bprintf?\b[^;}>]{0,200}>>? ?"(\d+)"/,
  ],
  'g',
);

/** The files that the code plainly changes. */
export function filesWrittenWithin({ skeleton, strings }: InlineCode): string[] {
  return [...skeleton.matchAll(FILE_WRITE)].flatMap(([, opened, mode, ...others]) => {
    const onlyReads = mode !== undefined && !/[wax+]/.test(strings[Number(mode)] ?? '');
    return onlyReads ? [] : (strings[Number(opened ?? others.find(Boolean))] ?? []);
  });
}
