import type { Bus } from '#bus';
import { planeTime } from '#concurrency';
import { type JsonObject, ok, refuse, type Result, stringifyJson } from '#contracts';
import { asToolOf, serversOpenTo } from '#policy-engine';
import {
  encodedBytes,
  markUntrusted,
  RemoteTools,
  type ToolContext,
  type ToolOutput,
} from '#tool-kit';

/** Long enough for a person to answer a server's question. */
export const CONTENT_TIMEOUT_MS = 600_000;
/** One server that hangs must not keep the others' lists from a client. */
const LISTING_MS_MAX = 20_000;
const SIDE_BY_SIDE_MAX = 16;
const PAGE_BYTES_MAX = 200 * 1024;

interface Listing {
  entries: JsonObject[];
  skipped?: number;
  is_cut?: boolean;
}

/** Takes one call of `mcp_resources` or `mcp_prompts` to the servers, by way of mcp-manager. */
export class ServerContent {
  private sentCount = 0;

  constructor(
    private readonly bus: Bus,
    private readonly tool: string,
    private readonly context: ToolContext,
  ) {}

  /** Policy has judged `server`, so none is chosen in its place. */
  async request(
    server: string | undefined,
    method: string,
    params: JsonObject,
  ): Promise<Result<ToolOutput>> {
    if (server !== undefined)
      return ok(await this.send(server, method, params, CONTENT_TIMEOUT_MS));
    return refuse('invalid_arguments', `server is required: one of ${this.open.join(', ')}.`);
  }

  /** `methods` gives the request for each field of the structure. `offset` counts through them all. */
  async list(
    only: string | undefined,
    methods: Record<string, string>,
    offset: number,
  ): Promise<Result<ToolOutput>> {
    const asks = (only === undefined ? this.open : [only]).flatMap((server) =>
      Object.entries(methods).map(([field, method]) => ({ server, field, method })),
    );
    const entries: { field: string; entry: JsonObject }[] = [];
    const problems = new Set<string>();
    while (asks.length > 0) {
      const wave = asks.splice(0, SIDE_BY_SIDE_MAX).map(async (ask) => ({
        ...ask,
        output: await this.send(ask.server, ask.method, {}, LISTING_MS_MAX),
      }));
      for (const { server, field, output } of await Promise.all(wave)) {
        // Templates that cannot be listed leave the resources of use.
        if (output.error && only !== undefined && field !== 'templates') return ok(output);
        const listing = (output.error ? { entries: [] } : output.structured) as Listing;
        for (const entry of listing.entries) entries.push({ field, entry: { ...entry, server } });
        const problem = output.error?.message ?? shortfallOf(listing, field);
        if (problem) problems.add(`${server}: ${problem}`);
      }
    }

    let bytes = 0;
    const page = entries
      .slice(offset)
      .filter(({ entry }) => (bytes += encodedBytes(entry)) <= PAGE_BYTES_MAX);
    const next = offset + page.length < entries.length ? offset + page.length : undefined;
    const structured: JsonObject = { problems: [...problems], next_offset: next };
    const lines: string[] = [];
    for (const field of Object.keys(methods)) {
      const own = page.filter((it) => it.field === field).map(({ entry }) => entry);
      structured[field] = own;
      lines.push(
        own.length > 0 ? `${field}:` : `No ${field}.`,
        ...own.map((it) => stringifyJson(it)),
      );
    }
    if (problems.size > 0) lines.push('The list is not whole:', ...problems);
    const more = next === undefined ? '' : `\n[There are more. Call again with offset ${next}.]`;
    return ok({ forLlm: markUntrusted(lines.join('\n'), 'MCP servers') + more, structured });
  }

  private get open(): string[] {
    return serversOpenTo(this.context.caller, this.tool, this.context.snapshot);
  }

  private send(
    server: string,
    method: string,
    args: JsonObject,
    timeoutMs: number,
  ): Promise<ToolOutput> {
    const { caller, snapshot } = this.context;
    const tool = {
      ...asToolOf(server, this.tool, snapshot),
      upstream: { server, tool: this.tool, method },
    };
    // A host runs one tool for each id.
    const recordId = this.context.recordId + (this.sentCount > 0 ? `-${this.sentCount}` : '');
    this.sentCount += 1;
    const deadlineMs = planeTime.nowMs() + timeoutMs;
    const invocation = { recordId, tool, args, caller, snapshot, deadlineMs };
    return new RemoteTools(this.bus).run(tool, invocation, this.context);
  }
}

function shortfallOf({ entries, skipped, is_cut }: Listing, field: string): string | undefined {
  if (is_cut) return `it has too many ${field}, and only the first ${entries.length} are listed.`;
  return skipped ? `${skipped} of its ${field} are malformed or too large.` : undefined;
}
