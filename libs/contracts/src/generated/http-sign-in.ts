// Generated from proto/toolplane/http/v1/sign_in.proto.
import type { Shape } from '#wire';

export interface SignInIssuers {
  /** Those at which people can sign in. */
  issuers: string[];
}
export const signInIssuersShape: Shape<SignInIssuers> = {
  name: 'SignInIssuers',
  fields: [
    ['issuers', 'string', 'list'],
  ],
};

export interface SignedIn {
  /** Goes wherever a key goes, until it expires or its holder signs out. */
  key: string;
  name: string;
  kind: string;
  /** Empty for the master. */
  tenant: string;
  expires_at: string;
}
export const signedInShape: Shape<SignedIn> = {
  name: 'SignedIn',
  fields: [
    ['key', 'string'],
    ['name', 'string'],
    ['kind', 'string'],
    ['tenant', 'string'],
    ['expires_at', 'string'],
  ],
};
