/** Text up to the delimiter in the named group. A bracket could hold it, and ends the reading. */
const upTo = (delimiter: string): string =>
  String.raw`(?:\\.|(?!\k<${delimiter}>)[^\\\n])*\k<${delimiter}>`;

const patternUpTo = (delimiter: string): string =>
  String.raw`(?:\\.|\[\^?\]?(?:\[:\w+:\]|(?!\k<${delimiter}>)[^\][\n])*\]|(?!\k<${delimiter}>)[^\\[\n])*\k<${delimiter}>`;

const HARMLESS_STEP = new RegExp(
  [
    String.raw`[\s\d$,~+!;{}IM=dDgGhHlnNpPqQxzF]`,
    String.raw`(?<slash>/)${patternUpTo('slash')}`,
    String.raw`[sy](?<mark>[^\w\s\\[\]])${patternUpTo('mark')}${upTo('mark')}[gpiImM\d]*`,
    String.raw`[:btT] *\w*(?=[;\n]|$)`,
    String.raw`[aic#r][^\\\n]*(?=\n|$)`,
  ].join('|'),
  'gy',
);

/** Whether a script is made of commands that are known neither to write a file nor to run one. */
export const isHarmlessSedScript = (script: string): boolean =>
  script.replace(HARMLESS_STEP, '') === '';
