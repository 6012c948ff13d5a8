export interface Exchange {
  body?: Uint8Array<ArrayBuffer> | Blob;
  headers: Record<string, string>;
  timeoutMs: number;
  signal?: AbortSignal;
}

export type Message = Exchange & { body: Uint8Array<ArrayBuffer> };

export interface Transport {
  /** Resolves to the parsed reply. Rejects with a `Fault` when there is none. */
  send(subject: string, message: Message): Promise<unknown>;
  close(): Promise<void>;
}
