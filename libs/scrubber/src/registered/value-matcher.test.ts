import { describe, expect, it } from '@jest/globals';
import fc from 'fast-check';
import { isWorthRegistering, Scrubber } from '../index.ts';
import { alphanumeric, wrapped } from '../testing/made-up.ts';

describe('registered values', () => {
  const value = 'wörd "of" mouth?>>/~&1';
  const scrubber = new Scrubber([value]);

  it.each([
    value,
    JSON.stringify(value).slice(1, -1),
    JSON.stringify(value).slice(1, -1).replace('ö', '\\u00f6'),
    encodeURIComponent(value),
    new URLSearchParams({ a: value }).toString().slice(2),
    Buffer.from(value).toString('base64'),
    Buffer.from(value).toString('base64url'),
    Buffer.from(value).toString('hex'),
  ])('catches the spelling %s', (spelling) => {
    expect(scrubber.text(`a ${spelling} b`)).toEqual({ text: 'a [REDACTED] b', redactions: 1 });
  });

  it('catches base64 at any alignment, in either alphabet, wrapped or not', () => {
    const secrets = fc.stringMatching(/^[!-~]{12,90}$/);
    const alphabets = fc.constantFrom('base64' as const, 'base64url' as const);
    fc.assert(
      fc.property(
        secrets,
        fc.nat(70),
        alphabets,
        fc.constantFrom(76, 999),
        (secret, lead, alphabet, width) => {
          const encoded = Buffer.from(`${' '.repeat(lead)}${secret} end`).toString(alphabet);
          const { text } = new Scrubber([secret]).text(wrapped(encoded, width).join('\n'));
          const kept = text.replace(/\[REDACTED\]|\n/g, '');
          expect(encoded.length - kept.length).toBeGreaterThanOrEqual((secret.length * 4) / 3);
        },
      ),
      { seed: 1, numRuns: 300 },
    );
  });

  it('catches one under six characters as a whole word', () => {
    const short = new Scrubber(['4821', 'x$7', 'uvwxyz', '', '1', 'true', '       ']);
    const kept = '148210 a4821 1 true        ';
    expect(short.text(`${kept} auvwxyz x$7, PIN_4821 \\n4821 %204821 码4821`).text).toBe(
      `${kept} a# #, PIN_# \\n# %20# 码#`.replaceAll('#', '[REDACTED]'),
    );
    expect(short.json(['x$7', 4821, 1]).value).toEqual(['[REDACTED]', '[REDACTED]', 1]);
  });

  it('wants a short setting only if its name says that it is secret', () => {
    const names = ['DB_PASS', 'X-Pin', 'GH_TOKEN', 'STAGE', 'PORT', 'X-Region'];
    expect(names.filter((name) => isWorthRegistering(name, '4821'))).toEqual(names.slice(0, 3));
    expect(isWorthRegistering('STAGE', 'production')).toBe(true);
  });

  it('catches each line of a value that has several', () => {
    const lines = new Scrubber(['first line\r\n  second line\nend']);
    expect(lines.text('2: second line, end').text).toBe('2: [REDACTED], end');
  });

  it('leaves no part of values that overlap', () => {
    expect(new Scrubber(['abcdefgh', 'efghijkl']).text('abcdefghijkl').text).toBe('[REDACTED]');
  });

  it('finds each of hundreds that look alike', () => {
    const values = Array.from({ length: 600 }, () => `shared-${alphanumeric(8)}-ending`);
    expect(new Scrubber(values).text(values.join(' ')).redactions).toBe(600);
  });

  it('accepts a lone surrogate, and a part of the marker', () => {
    const odd = new Scrubber(['broken\ud800', 'REDACTED']);
    expect(odd.text('broken\ud800 [REDACTED]')).toEqual({
      text: '[REDACTED] [REDACTED]',
      redactions: 1,
    });
  });

  it('adds values for one call without changing the original', () => {
    expect(scrubber.with(['just-once']).text(`just-once ${value}`).redactions).toBe(2);
    expect(scrubber.text('just-once').redactions).toBe(0);
    expect(scrubber.with([])).toBe(scrubber);
  });
});
