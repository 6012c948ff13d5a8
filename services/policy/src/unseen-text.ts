/** Joiners and direction marks inside a word belong to many scripts, so they are let through. */
const UNSEEN = /^[\s\p{Cf}]|[\s\p{Cf}]$|[\p{Cc}\u00A0\u00AD\u200B\u2028-\u202F\u2060\uFEFF]/u;

/** Says what a name holds that its reader would not see, if anything. */
export function unseenIn(name: string): string | undefined {
  const [found] = UNSEEN.exec(name) ?? [];
  if (found === undefined) return undefined;
  if (found === ' ') return 'begins or ends with a space';
  const code = found.codePointAt(0)?.toString(16).toUpperCase().padStart(4, '0');
  return `holds the invisible character U+${code}`;
}
