import type { FetchLike, Transport } from '@modelcontextprotocol/client';
import type { Workspace } from '#workspace';
import type { ServerProcess } from './server-process.ts';

export interface Home {
  path: string;
  /** Of an owner who has one. */
  workspace?: Pick<Workspace, 'root' | 'ensure'>;
  /** Resolves with the cause once it has grown past a quota, or with nothing when `signal` aborts. */
  untilFull(temporary: string, signal: AbortSignal): Promise<string | undefined>;
}

export interface StdioEndpoint {
  transport: 'stdio';
  command: string;
  args: string[];
  env: Record<string, string>;
  /** It outlives the process. */
  home: Home;
  /** Without it, the server runs with all of this service's access. */
  confined?: { start(endpoint: StdioEndpoint, signal: AbortSignal): Promise<ServerProcess> };
}

export interface HttpEndpoint {
  transport: 'sse' | 'streamable-http';
  url: string;
  headers: Record<string, string>;
  fetch: FetchLike;
}

/** A REST API, for which this process plays the server. */
interface ApiEndpoint {
  transport: 'openapi';
  open(): Transport;
}

export const withHeader =
  (fetch: FetchLike, name: string, value: string): FetchLike =>
  (url, init) => {
    const headers = new Headers(init?.headers);
    headers.set(name, value);
    return fetch(url, { ...init, headers });
  };

/** Where a server is and how to prove who we are, with every secret revealed. */
export type Endpoint = StdioEndpoint | HttpEndpoint | ApiEndpoint;
