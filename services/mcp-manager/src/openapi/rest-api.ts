import { isUtf8 } from 'node:buffer';
import { hash } from 'node:crypto';
import type { FetchLike } from '@modelcontextprotocol/client';
import { decodeFile } from '#charset';
import { type JsonObject, type McpSkippedTool, messageOf } from '#contracts';
import { reasonOf } from '../upstream/delivery-errors.ts';
import { ApiDocument } from './document.ts';
import { type Operations, operationsOf } from './operations.ts';
import { bytesOf } from './reply-reader.ts';

const FETCH_TIMEOUT_MS = 20_000;
const NONE: Operations = { offered: new Map(), skipped: [], routes: [] };

export type ApiSource = { url: string } | { inline: string | JsonObject };

/** A REST API's operations. The tenant's connection reads its document, and all connections call by it. */
export class RestApi {
  /** Those that calls go by: the latest whose definitions have been judged, as a pin demands. */
  inForce = NONE;
  private latest = NONE;
  private digest?: string;
  private trouble?: string;

  constructor(
    private readonly source: ApiSource,
    private readonly ownHeaders: string[],
  ) {}

  get skipped(): McpSkippedTool[] {
    const reason = `The earlier one stays in use, since ${this.trouble}.`;
    return [
      ...(this.trouble ? [{ tool: 'the latest document', reason }] : []),
      ...this.latest.skipped,
    ];
  }

  /** A document that cannot be read now does not take away an API that was working. */
  async list(fetch: FetchLike): Promise<unknown[]> {
    try {
      await this.read(fetch);
      this.trouble = undefined;
    } catch (error) {
      if (this.digest === undefined) throw error;
      this.trouble = messageOf(error);
    }
    return [...this.latest.offered.values()].map(({ tool }) => tool);
  }

  adopt(): void {
    this.inForce = this.latest;
  }

  private async read(fetch: FetchLike): Promise<void> {
    const { source } = this;
    const given = 'url' in source ? await download(source.url, fetch) : source.inline;
    const digest = 'url' in source ? hash('sha256', given as string) : 'inline';
    if (digest === this.digest) return;
    this.latest = await operationsOf(new ApiDocument(given), this.ownHeaders);
    this.digest = digest;
  }
}

async function download(url: string, fetch: FetchLike): Promise<string> {
  const headers = { accept: 'application/json, application/yaml;q=0.9, */*;q=0.8' };
  try {
    const response = await fetch(url, { headers, signal: AbortSignal.timeout(FETCH_TIMEOUT_MS) });
    const bytes = await bytesOf(response);
    if (!response.ok) throw new Error(`it answered HTTP ${response.status}`);
    const text = isUtf8(bytes) && !bytes.includes(0) ? bytes.toString() : await decodeFile(bytes);
    if (text === undefined) throw new Error('it is not text');
    return text;
  } catch (error) {
    throw new Error(`its spec_url could not be read: ${reasonOf(error)}`);
  }
}
