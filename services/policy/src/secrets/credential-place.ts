/** The sections whose items may have a credential for each user. */
export const CREDENTIAL_SECTIONS = ['secure_cli', 'mcp_servers'];

/** Users' credentials have a scope of their own in the vault, so that no snapshot can hold one. */
export const credentialScopeOf = (tenant: string): string => `${tenant}:users`;
