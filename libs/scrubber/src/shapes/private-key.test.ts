import { generateKeyPairSync } from 'node:crypto';
import { rootCertificates } from 'node:tls';
import { describe, expect, it } from '@jest/globals';
import { Scrubber } from '../index.ts';
import { armoured, base64, bytes, wrapped } from '../testing/made-up.ts';

const scrubber = new Scrubber();
const rsa = generateKeyPairSync('rsa', { modulusLength: 2048 });
const curve = generateKeyPairSync('ec', { namedCurve: 'P-256' });
const edwards = generateKeyPairSync('ed25519');

const KEYS = Object.entries({
  'PKCS #8': rsa.privateKey.export({ type: 'pkcs8', format: 'pem' }),
  'PKCS #1': rsa.privateKey.export({ type: 'pkcs1', format: 'pem' }),
  encrypted: rsa.privateKey.export({
    type: 'pkcs1',
    format: 'pem',
    cipher: 'aes-128-cbc',
    passphrase: 'test',
  }),
  'SEC 1': curve.privateKey.export({ type: 'sec1', format: 'pem' }),
  Ed25519: edwards.privateKey.export({ type: 'pkcs8', format: 'pem' }),
  OpenSSH: armoured('OPENSSH PRIVATE KEY', wrapped(base64(400), 70)),
}).map(([name, pem]) => [name, String(pem).trim()] as const);

const LAYOUTS: Record<string, (lines: string[]) => string> = {
  plain: (lines) => lines.join('\n'),
  CRLF: (lines) => `${lines.join('\r\n')}\r\n`,
  JSON: (lines) => JSON.stringify({ content: lines.join('\n') }),
  YAML: (lines) => lines.map((line) => `    ${line}`).join('\n'),
  numbered: (lines) => lines.map((line, index) => `  ${index + 8}\t${line}`).join('\n'),
  grep: (lines) => lines.map((line, index) => `keys/id_rsa:${index + 1}:${line}`).join('\n'),
  diff: (lines) => lines.map((line) => `+${line}`).join('\n'),
  source: (lines) => lines.map((line) => `  "${line}\\n" +`).join('\n'),
};

const isBody = (line: string) => /^[A-Za-z\d+/=]{8,}$/.test(line);

describe.each(KEYS)('a %s private key', (_name, pem) => {
  const lines = pem.split('\n');

  it('is one redaction', () => {
    expect(scrubber.text(`before\n${pem}\nafter`)).toEqual({
      text: 'before\n[REDACTED]\nafter',
      redactions: 1,
    });
  });

  it('is caught on one line, and encoded once more', () => {
    expect(scrubber.text(`K=${lines.join(' ')}`).text).toBe('K=[REDACTED]');
    expect(scrubber.text(`blob: ${btoa(pem)}`).text).toBe('blob: [REDACTED]');
  });

  it.each(Object.entries(LAYOUTS))('shows on no page in the %s layout', (_layout, layOut) => {
    for (const size of [1, 2, 3, 10]) {
      for (let first = 0; first < lines.length; first++) {
        const page = lines.slice(first, first + size);
        // A short last line on its own could be any base64.
        if (page.length === 1 && page[0]!.length < 64) continue;
        const { text } = scrubber.text(layOut(page));
        expect(page.filter((line) => isBody(line) && text.includes(line))).toEqual([]);
      }
    }
  });
});

describe('cut keys', () => {
  it('loses the partial lines at both ends', () => {
    const body = wrapped(base64(480), 64).join('\n');
    expect(scrubber.text(body.slice(30, -30)).text).toBe('[REDACTED]');
  });

  it('catches a key without any armour or line breaks', () => {
    const der = rsa.privateKey.export({ type: 'pkcs8', format: 'der' }).toString('base64');
    expect(scrubber.text(`BLOB=${der}`).text).toBe('BLOB=[REDACTED]');
  });

  it('keeps the public members of a JSON Web Key', () => {
    const jwk = curve.privateKey.export({ format: 'jwk' });
    const expected = { ...jwk, d: '[REDACTED]' };
    expect(JSON.parse(scrubber.text(JSON.stringify(jwk)).text)).toEqual(expected);
    expect(scrubber.json(jwk).value).toEqual(expected);
  });
});

describe('other base64', () => {
  const certificate = wrapped(rootCertificates[0]!.replace(/-.*-|\n/g, ''), 64);
  const whole = armoured('CERTIFICATE', certificate).split('\n');

  it.each(
    Object.entries({
      'a bundle of certificates': rootCertificates.join('\n'),
      'the first page of a certificate': whole.slice(0, 6).join('\n'),
      'the last page of a certificate': whole.slice(-6).join('\n'),
      'a certificate without armour': certificate.join('\n'),
      'a certificate in JSON': JSON.stringify({ certificate: whole.join('\n') }),
      'a certificate in a diff': LAYOUTS.diff!(whole),
      'a public key': String(rsa.publicKey.export({ type: 'spki', format: 'pem' })),
      'a mail attachment': wrapped(base64(900), 76).join('\n'),
      'a data URL': `data:image/png;base64,${bytes(3000).toString('base64')}`,
      'encoded prose': wrapped(btoa('Nothing to see here. '.repeat(20)), 64).join('\n'),
      'code that names the armour': `if (pem.startsWith('${whole[0]!.replace('CERTIFICATE', 'PRIVATE KEY')}')) {`,
    }),
  )('leaves %s', (_name, text) => {
    expect(scrubber.text(text).text).toBe(text);
  });
});
