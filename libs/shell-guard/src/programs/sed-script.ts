/** One character, unless it is the delimiter in the named group or among `excluded`. */
const plain = (delimiter: string, excluded: string): string =>
  String.raw`(?!\k<${delimiter}>)[^${excluded}\n]`;

/** It has one reading, so a failure costs one pass. One that holds the delimiter is not read. */
const bracket = (delimiter: string): string =>
  String.raw`\[(?:\^|(?!\^))(?:\]|(?!\]))(?:\[:\w+:\]|${plain(delimiter, '\\][')})*\]`;

const pattern = (delimiter: string): string =>
  String.raw`(?:\\.|${bracket(delimiter)}|${plain(delimiter, '\\\\[')})*\k<${delimiter}>`;

const replacement = (delimiter: string): string =>
  String.raw`(?:\\.|${plain(delimiter, '\\\\')})*\k<${delimiter}>`;

const HARMLESS_STEP = new RegExp(
  [
    String.raw`[\s\d$,~+!;{}IM=dDgGhHlnNpPqQxzF]`,
    `(?<slash>/)${pattern('slash')}`,
    String.raw`[sy](?<mark>[^\w\s\\[\]])${pattern('mark')}${replacement('mark')}[gpiImM\d]*`,
    String.raw`[:btT] *\w*(?=[;\n]|$)`,
    String.raw`[aic#r][^\\\n]*(?=\n|$)`,
  ].join('|'),
  'gy',
);

/** Whether a script is made of commands that are known neither to write a file nor to run one. */
export const isHarmlessSedScript = (script: string): boolean =>
  script.replace(HARMLESS_STEP, '') === '';
