import type { FetchLike } from '@modelcontextprotocol/client';

export interface StdioEndpoint {
  transport: 'stdio';
  command: string;
  args: string[];
  env: Record<string, string>;
  /** Its home and its working folder, which outlives the process. */
  home: string;
}

export interface HttpEndpoint {
  transport: 'sse' | 'streamable-http';
  url: string;
  headers: Record<string, string>;
  fetch: FetchLike;
}

/** Where a server is and how to prove who we are, with every secret revealed. */
export type Endpoint = StdioEndpoint | HttpEndpoint;
