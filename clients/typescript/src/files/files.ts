import type { Context, Traced } from '../call.types.ts';
import type { Requester, RequestOptions } from '../requester.ts';
import { throwIfRefused } from '../transports/error-reply.ts';
import type { HttpTransport } from '../transports/http-transport.ts';
import { decode, Fault, type UploadedFile, uploadedFileShape } from '../wire/index.ts';

const TRANSFER_MS_MAX = 300_000;

export type FileContent = string | Uint8Array | Blob;

/** A workspace's files, which travel only over HTTP. */
export class Files {
  constructor(
    private readonly requester: Requester,
    private readonly transport: HttpTransport | undefined,
  ) {}

  async upload(
    path: string,
    content: FileContent,
    context: Context,
    options: Traced,
  ): Promise<UploadedFile> {
    const body = new Blob([content as string | Uint8Array<ArrayBuffer> | Blob]);
    return this.requester.attempt(transferring(options), async (exchange) => {
      const reply = await this.http.put(routeOf(path, context), { ...exchange, body });
      throwIfRefused(reply);
      return decode(uploadedFileShape, reply);
    });
  }

  download(path: string, context: Context, options: Traced): Promise<Uint8Array<ArrayBuffer>> {
    return this.requester.attempt(transferring(options), (exchange) =>
      this.http.get(routeOf(path, context), exchange),
    );
  }

  private get http(): HttpTransport {
    if (this.transport) return this.transport;
    throw new Fault('bad_request', 'Files travel over HTTP. Give connect a url beside nats.');
  }
}

const transferring = ({ signal, traceparent }: Traced): RequestOptions => ({
  signal,
  traceparent,
  retry: true,
  timeoutMs: TRANSFER_MS_MAX,
});

function routeOf(path: string, { agent_id, user_id = '' }: Context): string {
  const segments = path.split('/');
  // A URL would resolve these, and carry the key to another route.
  if (segments.includes('..')) throw new Fault('bad_request', `A path cannot hold "..": ${path}`);
  const query = new URLSearchParams({ agent_id, user_id }).toString();
  return `/v1/files/${segments.map(encodeURIComponent).join('/')}?${query}`;
}
