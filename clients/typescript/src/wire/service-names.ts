export const SERVICE_NAMES = [
  'tool-gateway',
  'policy',
  'secure-cli-exec',
  'mcp-manager',
  'media-workers',
  'team-board',
  'subagent-supervisor',
] as const;
export type ServiceName = (typeof SERVICE_NAMES)[number];
