import { expect } from '@jest/globals';
import fc from 'fast-check';
import { Scrubber } from '#scrubber';
import { alphanumeric, base32, base64, hex } from '../../libs/scrubber/src/testing/made-up.ts';
import { property } from './property.ts';
import { awkwardText, soup } from './values.ts';

const REGISTERED = 'pa"ss/wörd+1';
const scrubber = new Scrubber([REGISTERED]);
const SECRETS = [
  `ghp_${alphanumeric(36)}`,
  `AKIA${base32(16)}`,
  `sk-ant-api03-${alphanumeric(90)}`,
];

const CUES = [
  'password',
  'API_KEY',
  'Authorization',
  'Cookie',
  'Bearer ',
  'sha256',
  '--token ',
  'name',
];
const PLACES = [
  'https://a:',
  'curl -u a:',
  'kind: Secret\ndata:\n  a: ',
  '<secret>',
  '"kty":"RSA","d":',
];
const MARKS = [
  '=',
  ': ',
  '"',
  "'",
  '\n',
  '\\n',
  '\\',
  ' ',
  '&',
  ',',
  '@',
  '|',
  '{',
  '${',
  '😀',
  '[REDACTED]',
];
const EDGES = ['BEGIN', 'END'].map((edge) => `-----${edge} PRIVATE KEY-----`);
const noise = soup([
  ...CUES,
  ...PLACES,
  ...MARKS,
  ...EDGES,
  hex(64),
  base64(48),
  alphanumeric(24),
  'hunter2',
]);
const secret = fc.constantFrom(...SECRETS, REGISTERED, encodeURIComponent(REGISTERED));
const gap = fc.constantFrom(' ', '\n', '"', "'", '\t', '\\n', '😀', '(', ',');
const around = fc.oneof(noise, fc.string({ unit: 'binary' }));

property(
  'scrubber: no neighbours save a secret, or half of it',
  1_000,
  fc.tuple(around, gap, secret, gap, around),
  (parts) => {
    const { text } = scrubber.text(parts.join(''));
    expect(text).not.toContain(parts[2].slice(-10));
  },
);

property('scrubber: only whole characters of its spans change, once', 1_000, noise, (input) => {
  const { text } = scrubber.text(input);
  const spans = scrubber.findSecrets(input);
  const kept = [0, ...spans.map(({ end }) => end)].map((from, at) =>
    input.slice(from, spans[at]?.start),
  );
  expect(text).toBe(kept.join('[REDACTED]'));
  expect(text).not.toMatch(/\p{Surrogate}/u);
  expect(scrubber.text(text)).toEqual({ text, redactions: 0 });
});

const leaf = fc.oneof(
  secret,
  noise,
  fc.constantFrom(...CUES, 'value'),
  awkwardText.map((it) => it.slice(0, 300)),
);
const { tree } = fc.letrec((tie) => ({
  tree: fc.oneof(
    { maxDepth: 3 },
    fc.oneof(leaf, fc.nat(), fc.constant(null)),
    fc.array(tie('tree'), { maxLength: 3 }),
    fc.dictionary(leaf, tie('tree'), { maxKeys: 3, noNullPrototype: true }),
  ),
}));
const sizeOf = (value: any): number =>
  1 +
  Object.values(Object(value) === value ? value : {}).reduce<number>(
    (sum, it) => sum + sizeOf(it),
    0,
  );

property('scrubber: JSON loses its secrets and keeps its shape', 500, tree, (input) => {
  const before = JSON.stringify(input);
  const { value } = scrubber.json(input);
  for (const known of [...SECRETS, 'ss/wörd']) expect(JSON.stringify(value)).not.toContain(known);
  expect([sizeOf(value), JSON.stringify(input)]).toEqual([sizeOf(input), before]);
});
