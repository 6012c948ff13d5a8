import type {
  AuthorizationServerMetadata,
  OAuthClientInformationMixed,
} from '@modelcontextprotocol/client';
import type { McpServerConfig } from '#config';

/** A server that each user signs in to, with its client's secret revealed. */
export interface SignInTarget extends Omit<NonNullable<McpServerConfig['oauth']>, 'grant'> {
  tenant: string;
  server: string;
  transport: McpServerConfig['transport'];
  url: string;
  /** Changes with the server's address or client, so that no token goes where it was not meant to. */
  binding: string;
  allowPrivate: string[];
}

/** Who issues a server's tokens, and on what terms. It is settled before the user is sent there. */
export interface Authority {
  metadata: AuthorizationServerMetadata & { revocation_endpoint?: string };
  client: OAuthClientInformationMixed;
  redirectUri: string;
  resource?: string;
  scope?: string;
}

export interface Tokens {
  accessToken: string;
  refreshToken?: string;
  /** Left out if the issuer gave the access token no lifetime. */
  life?: { renewAtMs: number; endsAtMs: number };
}

/** What a user has granted. It is stored sealed. */
export interface Grant extends Tokens {
  userId: string;
  authority: Authority;
  /** As it was when the tokens came, for revoking them once the tenant's configuration is gone. */
  allowPrivate: string[];
}
