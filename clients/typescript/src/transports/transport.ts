export interface Exchange {
  subject: string;
  body: Uint8Array<ArrayBuffer>;
  headers: Record<string, string>;
  timeoutMs: number;
  signal?: AbortSignal;
}

export interface Transport {
  /** Resolves to the parsed reply. Rejects with a `Fault` when there is none. */
  send(exchange: Exchange): Promise<unknown>;
  close(): Promise<void>;
}
