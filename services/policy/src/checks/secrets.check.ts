import { secretsOf, type Problem } from '#config';
import { asFile, pathOfScope, PLATFORM } from '../configuration/scope.ts';
import type { Proposal } from './check.ts';

const SECRETS_BYTES_MAX = 200 * 1024;
const SCRUBBED_LENGTH_MIN = 6;

export function* checkSecrets({ snapshot, document, isPlatform }: Proposal): Generator<Problem> {
  const scope = isPlatform ? PLATFORM : snapshot.tenant;
  const secrets = secretsOf(asFile(scope, document));
  if (Buffer.byteLength(JSON.stringify(secrets)) > SECRETS_BYTES_MAX) {
    yield { path: [], message: `has secrets that take more than ${SECRETS_BYTES_MAX} bytes` };
  }
  for (const secret of secrets) {
    const path = secret.path.slice(pathOfScope(scope).length);
    // A pipeline that lacks a secret often sets its variable to nothing.
    if (secret.value === '' && !secret.visible) yield { path, message: 'is empty' };
    else if (path.at(-2) === 'headers' && /[\r\n]/.test(secret.value)) {
      yield { path, message: 'holds a line break, which a header cannot' };
    } else if (path[0] === 'scrub_values' && secret.value.length < SCRUBBED_LENGTH_MIN) {
      const message = `is under ${SCRUBBED_LENGTH_MIN} characters, too short to be scrubbed`;
      yield { path, message, warning: true };
    }
  }
}
