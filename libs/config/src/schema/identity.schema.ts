import { z } from 'zod';
import { KEY_KINDS } from '../snapshot/api-key.ts';
import { httpUrl, id, keyedBy, secretText, tenantName, texts } from './common.schema.ts';

const ISSUERS_MAX = 32;
const BINDINGS_MAX = 1_000;
const SESSION_HOURS_MAX = 720;

/** Only those with a public key: with any other, whoever can verify a token can make one. */
const ALGORITHMS = [
  'RS256',
  'RS384',
  'RS512',
  'PS256',
  'PS384',
  'PS512',
  'ES256',
  'ES384',
  'ES512',
  'EdDSA',
  'Ed25519',
] as const;

const text = z.string().min(1);

const binding = z.strictObject({
  when: text.describe('CEL over `claims`. One that fails, as on a missing claim, does not match.'),
  role: z.enum(['master', ...KEY_KINDS]),
  tenant: tenantName.optional().describe('Needed for every role but master.'),
  agent_ids: z.array(id).default([]).describe('Left out: every agent.'),
  user_claim: text.optional().describe('The claim that holds the only user that it may name.'),
});
export type Binding = z.output<typeof binding>;

const issuer = z.strictObject({
  issuer: httpUrl.describe('Exactly as in the `iss` of its tokens.'),
  audience: z.union([text, texts.min(1)]).describe('The `aud` of a token must hold one of these.'),
  algorithms: z
    .array(z.enum(ALGORITHMS))
    .min(1)
    .default([...ALGORITHMS]),
  name_claim: text.optional().describe('Left out: email, preferred_username or else sub.'),
  jwks_url: httpUrl.optional().describe('Where its keys are. Left out: where discovery says.'),
  ca: text.optional().describe('The certificates to trust for it, as PEM.'),
  ca_file: text.optional().describe("The same, in a file on the gateway's machine."),
  token_file: text.optional().describe('Holds a JWT that the gateway shows to read its keys.'),
  client_id: text.optional().describe('Lets people sign in to the console and the command line.'),
  client_secret: secretText.optional(),
  scopes: texts.optional().describe('Left out: those of profile, email and groups that it has.'),
  session_hours: z.number().positive().max(SESSION_HOURS_MAX).default(8),
  bindings: z.array(binding).max(BINDINGS_MAX).default([]).describe('The first match wins.'),
});
export type IssuerConfig = z.output<typeof issuer>;

export const identity = z.strictObject({
  issuers: z.array(issuer).max(ISSUERS_MAX).meta(keyedBy('issuer')).default([]),
});
