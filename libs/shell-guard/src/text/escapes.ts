const ESCAPE = /\\(?:x([\da-f]{1,2})|u([\da-f]{1,4})|(0?[0-7]{1,3})|([nt\\]))/gi;
const NAMED: Record<string, string> = { n: '\n', t: '\t', '\\': '\\' };

/** Backslash escapes as `printf` and `echo -e` read them. */
export function decodeEscapes(text: string): string {
  return text.replace(
    ESCAPE,
    (whole, hex?: string, unicode?: string, octal?: string, named?: string) => {
      if (named !== undefined) return NAMED[named] ?? whole;
      const code = octal === undefined ? parseInt(hex ?? unicode ?? '', 16) : parseInt(octal, 8);
      // Only ASCII can spell a program or an operator.
      return code < 128 ? String.fromCharCode(code) : '\uFFFD';
    },
  );
}
