import { looksRandom, wordSet } from '../text.ts';
import { CREDENTIAL_WORDS, wordsOf } from './secret-name.rules.ts';

/** Feishu calls the id of each of these a token. */
const RESOURCES = wordSet(`obj file folder doc docs docx document sheet spreadsheet bitable image
  media minute block whiteboard table`);
const RESOURCE_ID = /^[A-Za-z\d]{10,32}$/;
/** Elsewhere these name credentials, so the value must be closer still to Feishu's 27 characters. */
const DOUBTFUL_RESOURCES = new Map([
  ['node', /^[A-Za-z\d]{20,28}$/],
  ['wiki', /^[A-Za-z\d]{20,28}$/],
  ['parent', /^[A-Za-z\d]{20,28}$/],
  ['target', /^[A-Za-z\d]{27}$/],
  ['app', /^[A-Za-z\d]{27}$/],
]);
const TYPED_RESOURCE_ID = /^(?:doc|dox|sht|bas|fld|box|wik|bmn)(?:cn|us)[A-Za-z\d]{22}$/;
/** Feishu's keys of uploads, and Figma's of files. */
const FILE_KEY = /^(?:img|file)_(?:v\d_)?[\w-]+$|^[A-Za-z\d]{22}$/;
const HEADER_NAME = /^(?:x|[A-Z][a-z]*)-/;
const HEX_KEY = /^[\da-f]{32}$/;

/** No password is given under a name with one of these. */
const MESSAGE_WORDS = wordSet(`forgot forgotten lost invalid incorrect missing weak expired enter
  toggle label hint msg error errors`);
/** A form may send a password under a name with one of these. */
const ACTION_WORDS = wordSet('reset change confirm update repeat set edit recover verify wrong');
const NAMESPACES = wordSet(`auth login signin signup register account profile settings form forms
  field fields label labels message messages error errors validation common routes pages views`);
const WORDS = /^\/?[A-Za-z]+(?:[ ./:_-][A-Za-z]+)*\??$/;
const DOTTED_KEY = /^[A-Za-z_]+(?:[.:/][A-Za-z_-]+)+$/;
/** As in `login/Swordfish`. */
const CAPITALISED_PART = /[.:/][A-Z]/;
const PASSPHRASE = /^[a-z]+(?:-[a-z]+){3,}$/i;

/** In Feishu's lists of files, the id of each is a bare `token` beside one of these types. */
export const DOCUMENT_TYPE = /(?:docx?|sheet|bitable|mindnote|slides|folder|file|shortcut)/;
export const DOCUMENT_TOKEN = 'target token';

/** Whether a value with a secret's name only refers to something: a document, a route, a message. */
export function isReference(name: string, value: string): boolean {
  const words = wordsOf(name);
  return isResourceId(name, words, value) || isMessageKey(words, value);
}

function isResourceId(name: string, words: string[], value: string): boolean {
  if (name === name.toUpperCase() || HEADER_NAME.test(name) || HEX_KEY.test(value)) return false;
  if (/^(?:file|image) key$/.test(words.join(' '))) return FILE_KEY.test(value);
  if (!/^tokens?$/.test(words.at(-1) ?? '')) return false;
  if (TYPED_RESOURCE_ID.test(value)) return true;
  if (words.some((word) => CREDENTIAL_WORDS.has(word))) return false;
  const resource = words.at(-2) ?? '';
  const form = RESOURCES.has(resource) ? RESOURCE_ID : DOUBTFUL_RESOURCES.get(resource);
  return form?.test(value) ?? false;
}

function isMessageKey(words: string[], value: string): boolean {
  if (!WORDS.test(value) || looksRandom(value)) return false;
  const isDotted = DOTTED_KEY.test(value);
  const said = wordsOf(value);
  if (isDotted && NAMESPACES.has(said[0] ?? '') && !CAPITALISED_PART.test(value)) return true;
  // A key in a table of messages is often a group's name and then the field's own.
  if (isDotted && said.slice(1).join() === words.join()) return true;
  if (said.length > 1 && words.some((word) => ACTION_WORDS.has(word) && said.includes(word))) {
    return true;
  }
  const isPhrase = /[ ./:_?-]/.test(value) && !PASSPHRASE.test(value);
  return words.some((word) => MESSAGE_WORDS.has(word) && (isPhrase || said.includes(word)));
}
