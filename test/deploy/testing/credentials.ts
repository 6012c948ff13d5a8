import fs from 'node:fs/promises';
import path from 'node:path';
import { nkeys } from '@nats-io/transport-node';
import { run } from './programs.ts';

type KeyPair = ReturnType<typeof nkeys.createUser>;

const UNLIMITED = { subs: -1, data: -1, payload: -1 };
const ACCOUNT_LIMITS = { ...UNLIMITED, conn: -1, imports: -1, exports: -1, wildcards: true };
const JETSTREAM_LIMITS = { mem_storage: -1, disk_storage: -1, streams: -1, consumer: -1 };

/** A certificate for localhost that is its own authority, as the keys of a TLS Secret. */
export async function makeCertificate(folder: string) {
  await fs.mkdir(folder, { recursive: true });
  const [cert, key] = ['tls.crt', 'tls.key'].map((name) => path.join(folder, name)) as [
    string,
    string,
  ];
  const request =
    'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=localhost';
  const files = ['-addext', 'subjectAltName=DNS:localhost', '-out', cert, '-keyout', key];
  await run('openssl', [...request.split(' '), ...files]);
  const [certText, keyText] = await Promise.all(
    [cert, key].map((file) => fs.readFile(file, 'utf8')),
  );
  return { cert, key, data: { 'ca.crt': certText!, 'tls.crt': certText!, 'tls.key': keyText! } };
}

function sign(issuer: KeyPair, subject: KeyPair, nats: object) {
  const encode = (part: object) => Buffer.from(JSON.stringify(part)).toString('base64url');
  const claims = {
    iss: issuer.getPublicKey(),
    sub: subject.getPublicKey(),
    nats: { ...nats, version: 2 },
  };
  const text = `${encode({ typ: 'JWT', alg: 'ed25519-nkey' })}.${encode(claims)}`;
  return `${text}.${Buffer.from(issuer.sign(Buffer.from(text))).toString('base64url')}`;
}

const block = (label: string, text: string) =>
  `-----BEGIN ${label}-----\n${text}\n------END ${label}------\n\n`;

/** A NATS operator with one account for services: a server's settings, and credentials files. */
export function makeOperator() {
  const operator = nkeys.createOperator();
  const [system, account] = [nkeys.createAccount(), nkeys.createAccount()];
  const accountOf = (keys: KeyPair, limits: object) => ({
    [keys.getPublicKey()]: sign(operator, keys, { type: 'account', limits }),
  });
  return {
    settings: {
      operator: sign(operator, operator, { type: 'operator' }),
      system_account: system.getPublicKey(),
      resolver: 'MEMORY',
      resolver_preload: {
        ...accountOf(system, ACCOUNT_LIMITS),
        ...accountOf(account, { ...ACCOUNT_LIMITS, ...JETSTREAM_LIMITS }),
      },
    },
    credentialsFile() {
      const user = nkeys.createUser();
      const token = sign(account, user, { type: 'user', ...UNLIMITED });
      return (
        block('NATS USER JWT', token) +
        block('USER NKEY SEED', Buffer.from(user.getSeed()).toString())
      );
    },
  };
}
