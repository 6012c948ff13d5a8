import {
  createCipheriv,
  createDecipheriv,
  createHmac,
  createSecretKey,
  hash,
  hkdfSync,
  type KeyObject,
  randomBytes,
} from 'node:crypto';
import { Fault } from '#contracts';

const IV_BYTES = 12;
const TAG_BYTES = 16;
const PERSONS_CACHED_MAX = 256;

interface Key {
  id: string;
  sealing: KeyObject;
  digesting: KeyObject;
  marking: string;
}

function derive(secret: string): Key {
  const part = (purpose: string): Buffer =>
    Buffer.from(hkdfSync('sha256', secret, '', purpose, 32));
  return {
    id: part('id').toString('hex', 0, 4),
    sealing: createSecretKey(part('seal')),
    digesting: createSecretKey(part('digest')),
    marking: part('mark').toString('hex'),
  };
}

/**
 * AES-256-GCM under the first secret; the others only open. Sealed text reads `<key id>.<base64>`
 * and opens only with the `binding` that it was sealed with, so a row cannot be moved elsewhere.
 */
export class Cipher {
  private readonly keys: Key[];
  private readonly newest: Key;
  private readonly persons = new Map<string, string>();

  constructor(secrets: readonly string[]) {
    this.keys = secrets.map(derive);
    const [newest] = this.keys;
    if (!newest) throw new Error('A cipher needs at least one key.');
    this.newest = newest;
  }

  /** Newest first. */
  get keyIds(): string[] {
    return this.keys.map(({ id }) => id);
  }

  static keyIdOf(sealed: string): string {
    return sealed.slice(0, sealed.indexOf('.'));
  }

  seal(text: string, binding: string): string {
    const iv = randomBytes(IV_BYTES);
    const cipher = createCipheriv('aes-256-gcm', this.newest.sealing, iv);
    cipher.setAAD(Buffer.from(binding));
    const body = Buffer.concat([iv, cipher.update(text), cipher.final(), cipher.getAuthTag()]);
    return `${this.newest.id}.${body.toString('base64')}`;
  }

  open(sealed: string, binding: string): string {
    const keyId = Cipher.keyIdOf(sealed);
    const key = this.keys.find(({ id }) => id === keyId);
    if (!key) {
      throw new Fault('unavailable', `Stored data is sealed with key ${keyId}, which is missing.`);
    }
    const body = Buffer.from(sealed.slice(keyId.length + 1), 'base64');
    const decipher = createDecipheriv('aes-256-gcm', key.sealing, body.subarray(0, IV_BYTES), {
      authTagLength: TAG_BYTES,
    });
    decipher.setAAD(Buffer.from(binding)).setAuthTag(body.subarray(-TAG_BYTES));
    const text = decipher.update(body.subarray(IV_BYTES, -TAG_BYTES));
    return Buffer.concat([text, decipher.final()]).toString();
  }

  /** A keyed digest: equal for equal text, and of no use to one who only has the database. */
  digest(purpose: string, text: string): string {
    return createHmac('sha256', this.newest.digesting)
      .update(`${purpose}:${text}`)
      .digest('base64url');
  }

  /**
   * A short keyed digest. The key fills the hash's first block, and keeping only 132 of the 256
   * bits rules out length extension. It cannot become an HMAC: the journal stores marks, by which
   * a replica of any release tells a retry from another call. It also takes a third of the time
   * (0.7 against 2.3 microseconds for 150 bytes). Anything new should use `digest`.
   */
  mark(text: string): string {
    return hash('sha256', this.newest.marking + text, 'base64url').slice(0, 22);
  }

  /** What stands for a user in events and indexes, and by which their data is erased. */
  person(userId: string): string {
    if (userId === '') return '';
    let person = this.persons.get(userId);
    if (person === undefined) {
      if (this.persons.size >= PERSONS_CACHED_MAX) this.persons.clear();
      this.persons.set(userId, (person = this.digest('person', userId).slice(0, 22)));
    }
    return person;
  }
}
