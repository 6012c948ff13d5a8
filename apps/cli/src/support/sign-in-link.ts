/** The key is in the fragment, which a browser never sends. */
export function signInLink(url: string, key: string, tenant?: string): string {
  const view = tenant ? `console/${encodeURIComponent(tenant)}` : '';
  return `${url}/${view}#key=${encodeURIComponent(key)}`;
}
