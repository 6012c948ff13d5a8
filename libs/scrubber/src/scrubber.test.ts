import { describe, expect, it } from '@jest/globals';
import fc from 'fast-check';
import { findSecrets, looksLikeCredential, Scrubber } from './index.ts';
import { alphanumeric, base32, base64, hex } from './testing/made-up.ts';

const scrubber = new Scrubber(['known-value']);
const key = `ghp_${alphanumeric(36)}`;

describe('text', () => {
  const fragments = [
    [key, `AKIA${base32(16)}`, hex(64), base64(48), alphanumeric(24), 'known-value', 'hunter2'],
    ['password', 'API_KEY', 'Authorization', 'Cookie', 'Bearer ', 'sha256', '--token ', 'sid'],
    ['=', ': ', '"', "'", '\n', '\\n', ' ', '&', ';', '@', '.', 'https://a:', '[REDACTED]'],
    ['BEGIN', 'END'].map((edge) => `-----${edge} PRIVATE KEY-----`),
  ].flat();
  const texts = fc
    .array(fc.constantFrom(...fragments), { maxLength: 14, size: 'max' })
    .map((parts) => parts.join(''));

  it('finds nothing the second time, and never keeps a known secret', () => {
    fc.assert(
      fc.property(texts, (input) => {
        const { text } = scrubber.text(input);
        expect(scrubber.text(text)).toEqual({ text, redactions: 0 });
        expect(text).not.toMatch(new RegExp(`${key}|known-value`));
      }),
      { seed: 1, numRuns: 5000 },
    );
  });

  it('reports where secrets are, registered ones only through the method', () => {
    const text = `a ${key} known-value`;
    expect(findSecrets(text)).toEqual([{ start: 2, end: 42 }]);
    expect(scrubber.findSecrets(text)).toEqual([
      { start: 2, end: 42 },
      { start: 43, end: 54 },
    ]);
  });

  it.each([
    'ghp_',
    'sk-',
    'eyJhbGciOiJ9.ey',
    'PASSWORD=',
    'password="',
    'Bearer ',
    'Cookie: sid=',
    '',
  ])('takes a run of megabytes after %j', (prefix) => {
    const { text, redactions } = scrubber.text(prefix + 'a1'.repeat(1_500_000));
    expect([text.length < 30, redactions]).toEqual([true, 1]);
  });
});

describe('json', () => {
  it('returns the same object when nothing changes, and shares clean parts otherwise', () => {
    const clean = { path: 'a.txt', list: [1, null, true, { max_tokens: 4096 }] };
    expect(scrubber.json(clean).value).toBe(clean);
    const input = { clean, note: key };
    expect(scrubber.json(input).value.clean).toBe(clean);
    expect(input.note).toBe(key);
  });

  it('scrubs strings, keys and the values of secret names', () => {
    const input = (secret: string, pin: unknown) => ({
      db: { password: secret, passcode: pin },
      headers: { Authorization: `Bearer ${secret}` },
      env: [{ name: 'API_KEY', value: secret }],
      argv: ['--token', secret, '--password', '--verbose'],
    });
    const scrubbed = scrubber.json(input('hunter22', 123456));
    expect(scrubbed).toEqual({ value: input('[REDACTED]', '[REDACTED]'), redactions: 5 });
    expect(scrubber.json(scrubbed.value).redactions).toBe(0);
  });

  it('keeps entries whose keys become equal', () => {
    expect(scrubber.json({ [key]: 1, 'known-value': 2 }).value).toEqual({
      '[REDACTED]': 1,
      '[REDACTED] (2)': 2,
    });
  });

  it('treats __proto__ as an ordinary key', () => {
    const { value } = scrubber.json(JSON.parse(`{"__proto__":{"a":"${key}"}}`));
    expect(JSON.stringify(value)).toBe('{"__proto__":{"a":"[REDACTED]"}}');
    expect(value.a).toBeUndefined();
  });

  it('reaches the bottom of deep nesting', () => {
    let nested: any = key;
    for (let depth = 0; depth < 100_000; depth++) nested = [nested];
    let { value } = scrubber.json(nested);
    while (Array.isArray(value)) [value] = value;
    expect(value).toBe('[REDACTED]');
  });

  it('refuses a cycle', () => {
    const loop: unknown[] = [];
    loop.push(loop);
    expect(() => scrubber.json(loop)).toThrow('contains itself');
  });
});

describe('looksLikeCredential', () => {
  it.each([
    ['api_key', 'abcdefgh', true],
    ['note', key, true],
    ['base_url', 'https://ada:hunter2@example.com', true],
    ['brave', { apiKey: alphanumeric(20) }, true],
    ['api_key', '', false],
    ['max_tokens', 4096, false],
    ['model', 'large-2031-01', false],
  ])('judges %s', (name, value, expected) => {
    expect(looksLikeCredential(name, value)).toBe(expected);
  });
});
