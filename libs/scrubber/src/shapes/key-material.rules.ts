import { anyOf, looksRandom } from '../text.ts';

const SAMPLE_LENGTH = 256;
const LINES_SAMPLE_LENGTH = 4_096;
const TEXT_SHARE_MIN = 0.95;

// Matched against decoded bytes in hexadecimal.
const PRIVATE_START = anyOf([
  /^30(?:[0-7].|81..|82....)02010[01](?:30..06|02(?:41|8[12])|04[2-4][028])/, // PKCS #8, PKCS #1, SEC 1
  /^30(?:81..|82....)30..06092a864886f70d01050d/, // Encrypted PKCS #8
  /^6f70656e7373682d6b65792d763100/, // "openssh-key-v1"
]);
const PUBLIC_START = anyOf([
  /^30(?:82....30(?:82|81|0d06)|[2-7].30..06|81..30..06|82....0282|82....0609)/, // X.509, public keys
  /^(?:89504e47|ffd8ff|47494638|25504446|504b0304|1f8b08|52494646|0061736d|7f454c46|774f46)/, // Files
]);
const CERTIFICATE_FIELD = /\x30.\x06\x03\x55[\x04\x1d]/s;
const ENCODED_SECRET = /-----BEGIN [A-Z ]{0,24}PRIVATE KEY|"private_key(?:_id)?": ?"/;

export type Material = 'private' | 'harmless' | 'unknown';

/** What base64 holds, as far as its first bytes tell. */
export function classifyBase64(base64: string): Material {
  const sample = base64.slice(0, SAMPLE_LENGTH);
  const bytes = Buffer.from(sample, 'base64');
  const hex = bytes.toString('hex', 0, 24);
  const decoded = bytes.toString('latin1');
  if (PRIVATE_START.test(hex) || ENCODED_SECRET.test(decoded)) return 'private';
  if (sample.includes('ABCDEFGH') || sample.includes('abcdefgh')) return 'harmless';
  if (PUBLIC_START.test(hex) || /^[\da-f]+$/i.test(sample)) return 'harmless';
  const textLength = bytes.toString().replace(/[\x00-\x08\x0e-\x1f\ufffd]/g, '').length;
  if (textLength >= bytes.toString().length * TEXT_SHARE_MIN) return 'harmless';
  return /[a-z]/.test(sample) && /[A-Z]/.test(sample) && !isWords(sample) ? 'unknown' : 'harmless';
}

/** Whether lines from the middle of a PEM file name X.509 attributes or extensions. */
export function holdsCertificateFields(lines: string): boolean {
  const fullLines = lines.slice(0, LINES_SAMPLE_LENGTH).match(/[A-Za-z\d+/]{64}/g) ?? [];
  return CERTIFICATE_FIELD.test(Buffer.from(fullLines.join(''), 'base64').toString('latin1'));
}

function isWords(sample: string): boolean {
  return !looksRandom(sample) && !/[A-Z]{3}|\+/.test(sample);
}
