import { createHmac, createPrivateKey, createPublicKey, type KeyObject, sign } from 'node:crypto';
import { toBase32 } from '@exodus/bytes/base32.js';

const PKCS8_ED25519 = Buffer.from('302e020100300506032b657004220420', 'hex');
const KEY_BYTES = 32;
/** The first byte of an nkey says what it is the key of. */
const OF_ACCOUNT = 0;

/** CRC-16/XMODEM, which ends an nkey. */
function checksumOf(bytes: Uint8Array): number[] {
  let sum = 0;
  for (const byte of bytes) {
    sum ^= byte << 8;
    for (let bit = 0; bit < 8; bit++) sum = ((sum << 1) ^ (sum & 0x8000 ? 0x1021 : 0)) & 0xffff;
  }
  return [sum & 0xff, sum >> 8];
}

/**
 * Signs the callout's answers. Its key follows from the gateway's NATS password, so each
 * installation has its own, with nothing more to store or rotate.
 */
export class CalloutIssuer {
  /** The public half, as NATS's configuration names it. */
  readonly name: string;
  private readonly key: KeyObject;

  constructor(gatewayPassword: string | undefined) {
    if (!gatewayPassword) {
      throw new Error("Logins with a key need the gateway's password in TOOLPLANE_NATS_PASSWORD.");
    }
    const seed = createHmac('sha256', gatewayPassword).update('auth callout').digest();
    const key = Buffer.concat([PKCS8_ED25519, seed]);
    this.key = createPrivateKey({ key, format: 'der', type: 'pkcs8' });
    const spki = createPublicKey(this.key).export({ format: 'der', type: 'spki' });
    const body = Uint8Array.of(OF_ACCOUNT, ...spki.subarray(-KEY_BYTES));
    this.name = toBase32(Uint8Array.of(...body, ...checksumOf(body)));
  }

  /** NATS's own library signs in pure JavaScript, which would hold up calls at each login. */
  sign(claims: object): string {
    const body = [
      { typ: 'JWT', alg: 'ed25519-nkey' },
      { iss: this.name, ...claims },
    ]
      .map((part) => Buffer.from(JSON.stringify(part)).toString('base64url'))
      .join('.');
    return `${body}.${sign(null, Buffer.from(body), this.key).toString('base64url')}`;
  }
}
