import { useLinks } from '../ui/address.ts';

export function useMcpTabs(): Record<string, string> {
  const link = useLinks();
  return { Servers: link('mcp'), "Users' sign-ins": link('mcp/sign-ins') };
}
