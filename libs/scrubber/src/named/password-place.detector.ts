import type { Span } from '../span.ts';
import { anyOf, endOf, matchFrom } from '../text.ts';
import { isGenerated, isPlaceholder, JUDGED_LENGTH_MAX } from './secret-value.rule.ts';

/** A syntax that marks a credential by its position. */
interface Place {
  /** Cheap to search for. */
  cue: RegExp;
  /** Tried where the cue starts. The group that takes part in the match is the secret. */
  syntax: RegExp;
  accepts?: (value: string) => boolean;
}

const ARGUMENT = String.raw`(?:"([^"\n]{1,256})"|'([^'\n]{1,256})'|([^\s"'\x60\\;|-][^\s"'\x60\\;|]{0,255}))`;

function command(cue: RegExp, option: RegExp): Place {
  const otherArguments = String.raw`(?:[^\n|;&]|\\\n){0,200}?`;
  return {
    cue,
    syntax: new RegExp(`(?:${cue.source})${otherArguments} ${option.source}${ARGUMENT}`, 'dy'),
  };
}

const PLACES: readonly Place[] = [
  // Passwords often hold an unescaped `@`, so the last one before the host counts.
  {
    cue: /:\/\//,
    syntax:
      /:\/\/[^\s:/?#"'<>[\]]{0,128}:(?!\d{1,5}[/?#,])([^\s/"<>`]{1,2048}|[^\s@"<>`]{1,128})@(?=[\w[${%/-])/dy,
    accepts: (value) => !/^(?:pass(?:word|wd)?|x-oauth-basic)$/i.test(value),
  },
  { cue: /:\/\//, syntax: /:\/\/([\w%-]{20,256})(?::|:x-oauth-basic)?@/dy, accepts: isGenerated },
  { cue: /@tcp\(/, syntax: /(?<=\w:([^\s:"']{1,128}))@tcp\(/dy },
  { cue: /jdbc:oracle:/, syntax: /jdbc:oracle:\w{1,8}:\w{1,64}\/([^\s@]{1,128})@/dy },
  { cue: /:5432:/, syntax: /:5432:[\w*-]{1,64}:[\w*.@-]{1,64}:(\S{1,256})/dy },
  {
    cue: /[bB]earer /,
    syntax: /.{7}([\w.~+/-]{12}[\w.~+/-]*=*)/dy,
    accepts: (value) => /\d/.test(value) || isGenerated(value),
  },
  {
    cue: /Basic /,
    syntax: /Basic ([A-Za-z\d+/]{8,1024}={0,2})/dy,
    accepts: (value) => /^[ -~]+:[ -~]{2,}$/.test(Buffer.from(value, 'base64').toString('latin1')),
  },
  {
    cue: /password /,
    syntax:
      /(?<=(?:machine \S{1,80}|default)\s{1,16}login \S{1,80}\s{1,16})password +(\S{1,256})/dy,
  },
  { cue: /password /, syntax: /(?<=\b(?:with|encrypted|login) )password '([^'\n]{1,256})'/dy },
  { cue: /PASSWORD '/, syntax: /PASSWORD '([^'\n]{1,256})'/dy },
  {
    cue: /IDENTIFIED |identified by/,
    syntax: /IDENTIFIED (?:WITH \w{1,40} )?BY ['"]([^'"\n]{1,256})['"]/diy,
  },
  { cue: /requirepass |masterauth /, syntax: /(?<=^|[\n-])\w+ "?([^\s"]{1,256})/dy },
  {
    cue: /curl /,
    syntax:
      /curl(?:[^\n|;]|\\\n){0,300}? (?:-[a-zA-Z]{0,4}[uU] ?|--(?:proxy-)?user[ =])["']?[^\s:"']{0,128}:([^\s"'`\\]{1,256})/dy,
  },
  command(/mysql(?:dump|admin)?(?= )|mariadb(?= )/, /-p/),
  command(/sshpass(?= )/, /(?<=sshpass )-p ?/),
  command(/(?:docker|podman|registry|az|oc) login|mongo(?:sh|dump|restore)(?= )/, /-p /),
  command(/redis-cli/, /-a /),
  command(/sqlcmd|mosquitto_[ps]ub/, /-P ?/),
  command(/openssl(?= )/, /-pass(?:in|out|word)? pass:/),
  command(/aws configure set|npm config set/, /\S{0,80}(?:secret_access_key|[tT]oken|password) /),
];

const CUE = new RegExp(anyOf(PLACES.map(({ cue }) => cue)).source, 'g');

/** Finds passwords in URLs, connection strings, SQL and the options of well-known programs. */
export function findPasswordsInPlace(text: string, found: Span[]): void {
  let position = 0;
  for (let cue = matchFrom(CUE, text, 0); cue; cue = matchFrom(CUE, text, position)) {
    position = endOf(cue);
    for (const place of placesFor(cue[0])) {
      const secret = secretAt(place, text, cue.index);
      if (!secret) continue;
      found.push(secret);
      position = Math.max(position, secret.end);
    }
  }
}

// Cues match a small, fixed set of strings, which bounds this map.
const placesByCue = new Map<string, Place[]>();

function placesFor(cueText: string): Place[] {
  let places = placesByCue.get(cueText);
  if (!places) {
    places = PLACES.filter(({ cue }) => cue.test(`${cueText} `));
    placesByCue.set(cueText, places);
  }
  return places;
}

function secretAt({ syntax, accepts }: Place, text: string, position: number): Span | undefined {
  const range = matchFrom(syntax, text, position)?.indices?.slice(1).find(Boolean);
  if (!range) return undefined;
  const [start, end] = range;
  const value = text.slice(start, Math.min(end, start + JUDGED_LENGTH_MAX));
  return isPlaceholder(value) || accepts?.(value) === false ? undefined : { start, end };
}
