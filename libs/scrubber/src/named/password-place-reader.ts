import type { Span } from '../span.ts';
import { matchFrom } from '../text.ts';
import { isGenerated, isPlaceholder, isUserAndPassword } from './secret-value.rules.ts';

/** A syntax that marks a credential by its position. */
export interface Place {
  cues: readonly string[];
  /** Tried where a cue starts. The group that takes part in the match is the secret. */
  syntax: RegExp;
  accepts?: (value: string) => boolean;
}

const OTHER_ARGUMENTS = /(?:[^\n|;&]|\\\n){0,160}?/;
const ARGUMENT = /(?:"([^"\n]{1,256})"|'([^'\n]{1,256})'|([^\s"'`\\;|-][^\s"'`\\;|]{0,255}))/;
const URL_PLACEHOLDER = /^(?:pass(?:word|wd)?|token|x-oauth-basic)$/i;

function command(programs: readonly string[], option: RegExp): Place {
  const program = `\\b(?:${programs.join('|')})(?= )`;
  const syntax = `${program}${OTHER_ARGUMENTS.source} ${option.source}${ARGUMENT.source}`;
  return { cues: programs, syntax: new RegExp(syntax, 'dy') };
}

export const PASSWORD_PLACES: readonly Place[] = [
  // Passwords often hold an unescaped `@`, so the last one before the host counts.
  {
    cues: ['://', ':\\/\\/'],
    syntax:
      /:\\?\/\\?\/[^\s:/?#"'<>[\]]{0,128}:(?!\d{1,5}[/?#,])([^\s/"<>`]{1,2048}|(?:(?!:\/\/)[^\s@"<>`]){1,128})@(?=[\w[${%/-])/dy,
    accepts: (value) => !URL_PLACEHOLDER.test(value),
  },
  { cues: ['://'], syntax: /:\/\/([\w%-]{20,256})(?::|:x-oauth-basic)?@/dy, accepts: isGenerated },
  { cues: ['%3a%2f%2f'], syntax: /.{9}[\w.-]{0,64}%3A([\w.%~!*-]{1,256}?)%40/diy },
  { cues: ['code='], syntax: /(?<=[?&])code=([\w%./+=-]{20,2048})/dy, accepts: isGenerated },
  { cues: ['password={', 'pwd={'], syntax: /(?<=;)\w+=\{(?=[^}]{0,64}\d)([^}\n]{1,256})\};/dy },
  { cues: ['@tcp('], syntax: /(?<=\w:([^\s:"']{1,128}))@tcp\(/dy },
  { cues: ['jdbc:oracle:'], syntax: /jdbc:oracle:\w{1,8}:\w{1,64}\/([^\s@]{1,128})@/dy },
  { cues: [':5432:'], syntax: /:5432:[\w*-]{1,64}:[A-Za-z_*][\w.@-]{0,64}:(\S{1,256})/dy },
  {
    cues: ['bearer '],
    syntax: /.{7}([\w.~+/-]{11}[\w.~+/-]*[\w+/-]=*)/dy,
    accepts: (value) => /\d/.test(value) || isGenerated(value),
  },
  { cues: ['basic '], syntax: /.{6}([A-Za-z\d+/]{8,1024}={0,2})/dy, accepts: isUserAndPassword },
  {
    cues: ['password '],
    syntax:
      /(?<=(?:machine \S{1,80}|default)\s{1,16}login \S{1,80}\s{1,16})password +(\S{1,256})/dy,
  },
  {
    cues: ["password '"],
    syntax: /(?:PASSWORD|(?<=\b(?:with|encrypted|login) )password) '([^'\n]{1,256})'/dy,
  },
  {
    cues: ['password is ', 'token is ', 'key is ', 'secret is '],
    syntax: /\w+ is ["'`]?([^\s"'`]{5,4096}[^\s"'`.,;)])/dy,
    accepts: (value) => isGenerated(value) || /^[A-Za-z]{4,}[\w!@#$%]*\d[\w!@#$%]*$/.test(value),
  },
  {
    cues: ['identified '],
    syntax:
      /(?<=(?:user|to) \S{1,80}\s{1,8}|['"`]\s{1,8})IDENTIFIED (?:WITH \w{1,40} )?BY ['"]([^'"\n]{1,256})['"]/diy,
  },
  { cues: ['requirepass ', 'masterauth '], syntax: /(?<=^|\n)\w+ "?([^\s"]{1,256})/dy },
  {
    cues: ['curl '],
    syntax:
      /curl(?:[^\n|;]|\\\n){0,300}? (?:-[a-zA-Z]{0,4}[uU] ?|--(?:proxy-)?user[ =])["']?(?:[^\s:"']{0,128}:([^\s"'`\\]{1,256})|([\w-]{16,256}):)/dy,
  },
  command(['mysql', 'mysqldump', 'mysqladmin', 'mariadb'], /-p/),
  command(['sshpass'], /(?<=sshpass )-p ?/),
  command(['docker login', 'podman login', 'registry login', 'az login', 'oc login'], /-p /),
  command(['mongo', 'mongosh', 'mongodump', 'mongorestore'], /-p /),
  command(['redis-cli'], /-a /),
  command(['sqlcmd', 'mosquitto_pub', 'mosquitto_sub'], /-P ?/),
  command(['ldapsearch', 'ldapadd', 'ldapmodify'], /-w /),
  command(['openssl'], /-pass(?:in|out|word)? pass:/),
  command(['keytool'], /-(?:store|key)pass /),
  command(['configure set', 'config set'], /\S{0,80}(?:secret_access_key|[tT]oken|password) /),
];

export function readPlace(place: Place, text: string, position: number, found: Span[]): number {
  const match = matchFrom(place.syntax, text, position);
  const range = match?.indices?.slice(1).find(Boolean);
  if (!range) return position;
  const [start, end] = range;
  const value = text.slice(start, end);
  if (!isPlaceholder(value) && (place.accepts?.(value) ?? true)) found.push({ start, end });
  return end;
}
