import { errors, type JWTPayload, jwtVerify, type JWTVerifyGetKey } from 'jose';
import {
  type Binding,
  type BindingCondition,
  bindingIdOf,
  compileBinding,
  holderId,
  type IssuerConfig,
} from '#config';
import { Fault, headOf, ID_BYTES_MAX, isFault, messageOf, unwrap } from '#contracts';
import type { Cipher } from '#event-store';
import { type Principal, principalOfBinding } from '../access.ts';
import type { SigningKeys } from './signing-keys.ts';
import { WrongKey } from './wrong-keys.ts';

/** An issuer whose clock is ahead makes tokens that are not valid yet. Expiry gets no such grace. */
const CLOCK_AHEAD_SECONDS_MAX = 30;
const NAME_LENGTH_MAX = 100;
const NAME_CLAIMS = ['email', 'preferred_username', 'sub'];

export type Claims = JWTPayload;

const refusal = (message: string): Fault => new Fault('unauthenticated', message);

/** One entry of `identity.issuers`: whether a token is its own, and what its holder may do. */
export class Issuer {
  private readonly bindings: { id: string; binding: Binding; matches: BindingCondition }[];

  constructor(
    readonly config: IssuerConfig,
    private readonly keys: SigningKeys,
    private readonly cipher: Cipher,
  ) {
    this.bindings = config.bindings.map((binding) => ({
      id: bindingIdOf(config.issuer, binding),
      binding,
      matches: unwrap(compileBinding(binding.when)),
    }));
  }

  /** Checks all but the audience and the last moments before expiry, which are the caller's. */
  async verify(token: string, now: Date): Promise<Claims> {
    const latest: JWTVerifyGetKey = async (...parts) => (await this.keys.latest())(...parts);
    const current: JWTVerifyGetKey = async (...parts) => (await this.keys.current())(...parts);
    try {
      return await this.verifyWith(current, token, now).catch((error: unknown) => {
        if (!mayHaveNewKey(error)) throw error;
        return this.verifyWith(latest, token, now);
      });
    } catch (error) {
      throw this.explain(error);
    }
  }

  /** Under the first binding that matches. */
  principalOf(claims: Claims, expiresAt: Date): Principal {
    const { issuer, name_claim } = this.config;
    const subject = textOf(claims, 'sub');
    if (!subject) throw refusal('This token has no "sub" that is text.');
    const names = [name_claim, ...NAME_CLAIMS].map((claim) => claim && textOf(claims, claim));
    const name = headOf(names.find(Boolean) ?? subject, NAME_LENGTH_MAX);
    const match = this.bindings.find(({ matches }) => matches(claims));
    if (!match) {
      const known = `The claims that it has are ${Object.keys(claims).sort().join(', ')}.`;
      throw refusal(`No binding of ${issuer} matches ${name}. ${known}`);
    }
    const { user_claim } = match.binding;
    const userId = user_claim && textOf(claims, user_claim);
    if (user_claim && !userId) {
      const flaw = `is missing, unverified, or not text of at most ${ID_BYTES_MAX} bytes`;
      throw refusal(`The claim "${user_claim}", which must name the user, ${flaw}.`);
    }
    const digest = this.cipher.digest('subject', JSON.stringify([issuer, subject])).slice(0, 22);
    const id = holderId(match.id, digest);
    const asUser = this.bindings.map(({ binding }) => binding.user_claim);
    const ids = [...names, ...asUser.map((claim) => claim && textOf(claims, claim))];
    const aliases = [...new Set(ids)].filter((each): each is string => Boolean(each));
    return { ...principalOfBinding(match.binding, id, name), userId, subject, aliases, expiresAt };
  }

  private async verifyWith(keys: JWTVerifyGetKey, token: string, now: Date): Promise<Claims> {
    const { issuer, algorithms } = this.config;
    const options = {
      issuer,
      algorithms,
      currentDate: now,
      clockTolerance: CLOCK_AHEAD_SECONDS_MAX,
      requiredClaims: ['exp', 'sub', 'aud'],
    };
    try {
      return (await jwtVerify(token, keys, options)).payload;
    } catch (error) {
      if (!(error instanceof errors.JWKSMultipleMatchingKeys)) throw error;
      // The token has no key id.
      for await (const key of error) {
        try {
          return (await jwtVerify(token, key, options)).payload;
        } catch (failure) {
          if (!(failure instanceof errors.JWSSignatureVerificationFailed)) throw failure;
        }
      }
      throw new errors.JWSSignatureVerificationFailed();
    }
  }

  private explain(error: unknown): Fault {
    const { issuer, algorithms } = this.config;
    if (isFault(error)) return error;
    if (error instanceof errors.JWTExpired) return refusal('This token has expired.');
    if (error instanceof errors.JWTClaimValidationFailed) {
      const isEarly = error.claim === 'nbf' && error.reason === 'check_failed';
      return refusal(isEarly ? 'This token is not valid yet.' : `Bad token: ${error.message}.`);
    }
    if (error instanceof errors.JOSEAlgNotAllowed) {
      return new WrongKey(`This token's algorithm is not one of ${algorithms.join(', ')}.`);
    }
    if (mayHaveNewKey(error)) {
      return new WrongKey(`This token's signature was made by no key of ${issuer}.`);
    }
    return new WrongKey(`This token is malformed: ${messageOf(error)}.`);
  }
}

const mayHaveNewKey = (error: unknown): boolean =>
  error instanceof errors.JWKSNoMatchingKey ||
  error instanceof errors.JWSSignatureVerificationFailed;

function textOf(claims: Claims, claim: string): string | undefined {
  // Anyone may type another's address into a profile.
  if (claim === 'email' && String(claims.email_verified) === 'false') return undefined;
  const value = claims[claim];
  const isFit = typeof value === 'string' && /^[^\p{Cc}\p{Cs}]+$/u.test(value);
  return isFit && Buffer.byteLength(value) <= ID_BYTES_MAX ? value : undefined;
}
