import type { Environment } from './proxy-selector.ts';
import type { Resolver } from './route-planner.ts';
import type { RequestBody } from './transport.ts';

export interface EgressOptions {
  /** Names (`db.internal`, `*.internal`), addresses and CIDR ranges allowed though not public. */
  allowPrivate: readonly string[];
  resolve?: Resolver;
  /** Certificates in PEM form, which are trusted in place of the usual ones. */
  ca?: string;
  /** Where the proxy variables are read. */
  environment?: Environment;
}

export interface EgressRequest {
  method?: string;
  headers?: Readonly<Record<string, string>>;
  body?: RequestBody;
  signal?: AbortSignal;
  /** For the whole exchange: look-ups, redirects and the body. */
  timeoutMs?: number;
  /** Counted after decompression. */
  bytesMax?: number;
  redirectsMax?: number;
  /** `manual` hands a redirect back as the reply. */
  redirect?: 'follow' | 'manual';
  /** Sees the first URL and each redirect's before it is contacted, and throws a Fault to refuse. */
  checkUrl?: (url: URL) => void;
  /** Called once the whole request has left, after which the server may have acted on it. */
  onSent?: () => void;
}

interface ReplyHead {
  status: number;
  /** Names are lower case. */
  headers: Record<string, string>;
  /** After redirects. */
  url: string;
}

export interface EgressReply extends ReplyHead {
  body: Buffer;
}

export interface EgressStream extends ReplyHead {
  body: AsyncGenerator<Buffer>;
  cancel: () => void;
}
