export const VALUE_LENGTH_MIN = 6;

/** One way in which a registered value can appear in text. */
export interface Needle {
  text: string;
  /** For base64: how many characters on each side mix bits of the value with its neighbours'. */
  edges?: { before: number; after: number };
}

const ARMOUR_LINE = /^-----(?:BEGIN|END) /;

export function needlesFor(value: string): Needle[] {
  const trimmed = value.trim();
  const whole = trimmed.length >= VALUE_LENGTH_MIN ? trimmed : value;
  if (whole.length < VALUE_LENGTH_MIN || trimmed === '') return [];
  const lines = whole
    .split(/[\r\n]+/)
    .map((line) => line.trim())
    .filter((line) => line.length >= VALUE_LENGTH_MIN && !ARMOUR_LINE.test(line));
  const bytes = Buffer.from(whole);
  const spellings = new Set([
    ...[whole, ...lines].flatMap(escapedForms),
    ...urlForms(bytes.toString()),
    bytes.toString('hex'),
    bytes.toString('hex').toUpperCase(),
  ]);
  return [...[...spellings].map((text) => ({ text })), ...base64Forms(bytes)];
}

/** Encoders agree on what must be escaped, and differ in what else they escape. */
function escapedForms(value: string): string[] {
  const json = jsonEscaped(value);
  const hex = (character: string): string => character.charCodeAt(0).toString(16).padStart(4, '0');
  const ascii = json.replace(/[\u007f-\uffff]/g, (character) => `\\u${hex(character)}`);
  return [
    value,
    json,
    jsonEscaped(json),
    ascii,
    ascii.replaceAll('/', '\\/'),
    json.replaceAll('/', '\\/'),
    json.replace(/[<>&]/g, (character) => `\\u${hex(character)}`),
    value.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;'),
    value.replaceAll("'", "'\\''"),
  ];
}

function jsonEscaped(value: string): string {
  return JSON.stringify(value).slice(1, -1);
}

function urlForms(value: string): string[] {
  const percent = (character: string): string =>
    `%${character.charCodeAt(0).toString(16).toUpperCase()}`;
  const component = encodeURIComponent(value);
  const strict = component.replace(/[!'()*]/g, percent);
  const forms = new Set([
    component,
    strict,
    strict.replaceAll('%2F', '/'),
    component.replace(/[!'()~]/g, percent),
    encodeURI(value),
    encodeURIComponent(component),
  ]);
  return [...forms].flatMap((form) => [
    form,
    form.replaceAll('%20', '+'),
    form.replace(/%[\dA-F]{2}/g, (escape) => escape.toLowerCase()),
  ]);
}

/** The characters that the value alone decides, at each of its three possible alignments. */
function base64Forms(bytes: Buffer): Needle[] {
  return [0, 1, 2].flatMap((offset) => {
    const startBits = offset * 8;
    const endBits = startBits + bytes.length * 8;
    const standard = Buffer.concat([Buffer.alloc(offset), bytes])
      .toString('base64')
      .slice(Math.ceil(startBits / 6), Math.floor(endBits / 6));
    const urlSafe = standard.replaceAll('+', '-').replaceAll('/', '_');
    const edges = { before: Math.sign(startBits % 6), after: Math.sign(endBits % 6) };
    const forms = new Set([standard, urlSafe, encodeURIComponent(standard)]);
    return [...forms].map((text) => ({ text, edges }));
  });
}
