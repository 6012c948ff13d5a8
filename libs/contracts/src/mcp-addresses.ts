// The gateway's addresses that mcp-manager tells users, issuers and servers about.

export const signInAddresses = (
  publicUrl: string,
): Record<'links' | 'callback' | 'clientDocument', string> => ({
  links: `${publicUrl}/v1/mcp/sign-in`,
  callback: `${publicUrl}/v1/mcp/oauth/callback`,
  clientDocument: `${publicUrl}/v1/mcp/oauth/client.json`,
});

interface ClientDescription {
  client_name: string;
  redirect_uris: string[];
  grant_types: string[];
  response_types: string[];
}

/** How Toolplane describes itself to an issuer, in a registration or in its metadata document. */
export const signInClient = (publicUrl: string): ClientDescription => ({
  client_name: 'Toolplane',
  redirect_uris: [signInAddresses(publicUrl).callback],
  grant_types: ['authorization_code', 'refresh_token'],
  response_types: ['code'],
});

/** The `iss` of a tenant's caller tokens. */
export const callerIssuer = (publicUrl: string, tenant: string): string =>
  `${publicUrl}/v1/mcp/callers/${tenant}`;
