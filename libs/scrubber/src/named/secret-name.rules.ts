import { wordSet } from '../text.ts';

/**
 * How much a name promises about its value. A `password` may be any word, a `token` is not a plain
 * word, and a `hint` (such as `key`) holds a secret only if the value looks generated.
 */
export type NameKind = 'password' | 'token' | 'hint' | 'authorization' | 'cookie' | 'plain';

/** Every secret name contains one of these. */
export const SECRET_STEMS: readonly string[] = [
  ...wordSet(
    'pass pwd _pw dbpw ndpw otpw secret token key auth cred cookie sig session sessid bearer salt _pat psk',
  ),
];
const SECRET_STEM = new RegExp(SECRET_STEMS.join('|'), 'i');

const NAME_LENGTH_MAX = 128;
const CACHE_SIZE_MAX = 4_096;

const PASSWORD =
  /(?:passwords?|passwd|passphrase|passcode|secret)$|^(?:pass|pwd|pw|psk)$|^(?:db|pg|ssh|store|key|require|smtp|user|admin|root)(?:pass|pwd)$|^(?:masterauth|dbpw|bindpw|rootpw)$/;
const TOKEN =
  /token$|(?:api|access|secret|private|auth|app|license|master)keys?$|^(?:bearer|credentials?|creds)$/;
const HINT = wordSet(`key keys auth sig signature salt pat session sessionid jsessionid phpsessid
  secrets tokens`);
const SECRET_KEY_QUALIFIERS =
  wordSet(`api access secret private priv signing encryption encrypt crypto
  master license licence account auth client app application admin service subscription shared
  preshared hmac jwt aes deploy consumer webhook root ssh tls`);
const CURSOR_QUALIFIERS = wordSet(`page paging pagination next prev previous continuation continue
  cursor sync resume resumption skip delta scroll offset since until after before forward backward
  starting sequence marker bookmark evaluated iterator`);
/** A `sync_key` or a `next_key` may well be a key. */
const CURSOR_KEY_QUALIFIERS = wordSet(
  'page paging pagination continuation cursor starting evaluated',
);
export const CREDENTIAL_WORDS = wordSet('api access auth secret private admin bot refresh');
const OTHER_CURSORS =
  /^(?:skip|delta|next|page|nextpage|continuation)token$|^(?:next (?:batch|link|results?|records?)|client request|change) token$/;
const HARMLESS_QUALIFIERS =
  wordSet(`page next prev previous continuation pagination cursor sync resume
  cancel cancellation idempotency public pub publishable site cache primary foreign sort partition
  range row object routing sandbox host bos eos pad unk sep cls mask start end stop max min num total
  has is use no show hide require requires need needs allow gpg pgp socket progress lock first second last single multi render`);
const FILLER_SUFFIXES = wordSet(`base value val data string str text plain raw b64 base64 hex pem
  prod production dev development staging test live old new`);
const DESCRIPTIVE_SUFFIXES = wordSet(`id ids name names file path dir url uri endpoint type kind ref
  arn hash digest sha fingerprint length size count field header prefix pattern regex re chars version
  method algorithm alg format label message error env var at time`);

const cache = new Map<string, NameKind>();

export function classifyName(name: string): NameKind {
  if (name.length > NAME_LENGTH_MAX || !SECRET_STEM.test(name)) return 'plain';
  let kind = cache.get(name);
  if (kind === undefined) {
    if (cache.size >= CACHE_SIZE_MAX) cache.clear();
    kind = isCursorName(name) ? 'plain' : classifyWords(wordsOf(name), name === name.toUpperCase());
    // A slice would keep the whole text that it came from alive.
    cache.set(Buffer.from(name).toString(), kind);
  }
  return kind;
}

/** A place in a list, which the next request must send back. `DELTA_TOKEN` is a vendor's key. */
export function isCursorName(name: string): boolean {
  const words = wordsOf(name);
  if (OTHER_CURSORS.test(words.join(' '))) return true;
  if (name === name.toUpperCase() || words.some((word) => CREDENTIAL_WORDS.has(word))) return false;
  const qualifier = words.at(-2) ?? '';
  if (words.at(-1) === 'key') return CURSOR_KEY_QUALIFIERS.has(qualifier);
  return words.at(-1) === 'token' && CURSOR_QUALIFIERS.has(qualifier);
}

export function wordsOf(name: string): string[] {
  const words = name.match(/[Bb](?:ase)?64|[A-Z]+(?![a-z])|[A-Z]?[a-z]+/g) ?? [];
  return words.map((word) => word.toLowerCase());
}

function classifyWords(words: string[], isUpperCase: boolean): NameKind {
  const end = words.findLastIndex((word) => !FILLER_SUFFIXES.has(word));
  const last = words[end] ?? '';
  const qualifier = words[end - 1] ?? '';
  if (['is', 'has'].includes(words[0] ?? '') || words.join(' ') === 'public key token')
    return 'plain';
  if (last === 'authorization') return 'authorization';
  if (last === 'cookie' && ['', 'set', 'http', 'headers'].includes(qualifier)) return 'cookie';
  if (HARMLESS_QUALIFIERS.has(qualifier) || DESCRIPTIVE_SUFFIXES.has(last)) return 'plain';
  if (last === 'key' || (last === 'keys' && qualifier === 'api')) {
    if (qualifier === 'session' && !isUpperCase) return 'plain';
    return SECRET_KEY_QUALIFIERS.has(qualifier) ? 'token' : 'hint';
  }
  if (last === 'pass' && qualifier === 'proxy' && !isUpperCase) return 'plain';
  if (last === 'pass' && ['all', 'per', 'by', 'to'].includes(qualifier)) return 'plain';
  if (PASSWORD.test(last)) return 'password';
  if (TOKEN.test(last)) return 'token';
  if (HINT.has(last) || last === 'cookie') return 'hint';
  const mentionsSecret = /password|secret(?!ar)|token(?!i)|apikey/.test(words.join(''));
  return mentionsSecret ? 'hint' : 'plain';
}
