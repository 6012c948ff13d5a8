import { pathKey, secretsOf, type Problem, type Secret } from '#config';
import { asFile, pathOfScope, PLATFORM } from '../configuration/scope.ts';
import { isEntry, isScrubbable, TOO_SHORT } from '../secrets/secret-values.ts';
import type { Proposal } from './check.ts';

const SECRETS_BYTES_MAX = 200 * 1024;
const PLAIN_ADVICE = 'If it is no secret, write it as { kind: value, value: … }';

export function* checkSecrets(proposal: Proposal): Generator<Problem> {
  const { snapshot, document, stored, isPlatform } = proposal;
  const scope = isPlatform ? PLATFORM : snapshot.tenant;
  const secrets = secretsOf(asFile(scope, document));
  if (Buffer.byteLength(JSON.stringify(secrets)) > SECRETS_BYTES_MAX) {
    yield { path: [], message: `has secrets that take more than ${SECRETS_BYTES_MAX} bytes` };
  }
  const saved = new Set(secretsOf(asFile(scope, stored)).map(identityOf));
  for (const secret of secrets) {
    const path = secret.path.slice(pathOfScope(scope).length);
    // A pipeline that lacks a secret often sets its variable to nothing.
    if (secret.value === '' && !secret.visible) yield { path, message: 'is empty' };
    else if (path.at(-2) === 'headers' && /[\r\n]/.test(secret.value)) {
      yield { path, message: 'holds a line break, which a header cannot' };
    } else if (!secret.visible && !isScrubbable(secret.value)) {
      const message = isEntry(path) ? `${TOO_SHORT}. ${PLAIN_ADVICE}` : TOO_SHORT;
      yield { path, message, warning: saved.has(identityOf(secret)) };
    }
  }
}

/** An item of `scrub_values` stays the same item when those before it go. */
const identityOf = ({ path, value, visible }: Secret): string =>
  JSON.stringify([pathKey(path.slice(0, -1)), value, visible]);
