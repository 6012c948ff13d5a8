import {
  type CompleteRequestParams,
  type GetPromptRequestParams,
  INTERNAL_ERROR,
  INVALID_PARAMS,
  ProtocolError,
} from '@modelcontextprotocol/server';
import { type CallResult, isJsonObject, type JsonObject, type Media } from '#contracts';
import { heldMessageOf } from './call-handler.ts';
import { Exchange, type McpRequest } from './exchange.ts';
import { INLINE_BYTES_MAX } from './result-presenter.ts';
import type { Visit } from './visitor.ts';

const RESOURCES = 'mcp_resources';
const PROMPTS = 'mcp_prompts';
const CALLERS_FAULTS = ['invalid_arguments', 'denied', 'unknown_tool'];

interface Entry extends JsonObject {
  server: string;
}

/** MCP's own requests for resources and prompts. Each is a call of `mcp_resources` or `mcp_prompts`. */
export class ContentHandler {
  private bytesLeft = INLINE_BYTES_MAX;

  constructor(
    private readonly request: McpRequest,
    private readonly visit: Visit,
  ) {}

  async listResources(field: 'resources' | 'templates', cursor?: string): Promise<JsonObject> {
    const { [field]: entries = [], nextCursor, _meta } = await this.page(RESOURCES, cursor);
    const shown = entries.map(({ server, ...entry }) => ({
      ...entry,
      _meta: { 'toolplane/server': server },
    }));
    return { [field === 'templates' ? 'resourceTemplates' : field]: shown, nextCursor, _meta };
  }

  async listPrompts(cursor?: string): Promise<JsonObject> {
    const { prompts = [], nextCursor, _meta } = await this.page(PROMPTS, cursor);
    const prefixes = new Map(
      this.visit.visitor.serversFor(PROMPTS).map((it) => [it.server, it.prefix]),
    );
    const shown = prompts.map(({ server, ...it }) => ({
      ...it,
      name: `${prefixes.get(server)}${String(it.name)}`,
    }));
    return { prompts: shown, nextCursor, _meta };
  }

  async onResource(action: 'read' | 'subscribe' | 'unsubscribe', uri: string): Promise<JsonObject> {
    const reply = await this.call(RESOURCES, { action, server: await this.serverOf(uri), uri });
    return action === 'read' ? reply : {};
  }

  getPrompt({ name, arguments: given }: GetPromptRequestParams): Promise<JsonObject> {
    return this.call(PROMPTS, { action: 'get', ...this.promptOf(name), arguments: given ?? {} });
  }

  async complete({ ref, argument, context }: CompleteRequestParams): Promise<JsonObject> {
    const asked = {
      action: 'complete',
      argument: argument.name,
      value: argument.value,
      arguments: context?.arguments ?? {},
    };
    const { completion } = await (ref.type === 'ref/prompt'
      ? this.call(PROMPTS, { ...asked, ...this.promptOf(ref.name) })
      : this.call(RESOURCES, { ...asked, server: await this.serverOf(ref.uri), uri: ref.uri }));
    return { completion };
  }

  private promptOf(shown: string): { server: string; name: string } {
    const [found] = this.visit.visitor
      .serversFor(PROMPTS)
      .filter(({ prefix }) => shown.startsWith(prefix))
      .sort((one, other) => other.prefix.length - one.prefix.length);
    if (found) return { server: found.server, name: shown.slice(found.prefix.length) };
    throw new ProtocolError(
      INVALID_PARAMS,
      'There is no such prompt. Use a name from prompts/list.',
    );
  }

  /** URIs stay as they are, since results link to them. None is shown to a server that it is not for. */
  private async serverOf(uri: string): Promise<string> {
    const [first, ...others] = this.visit.visitor.serversFor(RESOURCES);
    if (first && others.length === 0) return first.server;
    const entries: Entry[] = [];
    let cursor: string | undefined;
    do {
      const { resources = [], templates = [], nextCursor } = await this.page(RESOURCES, cursor);
      entries.push(...resources, ...templates);
      cursor = nextCursor;
    } while (cursor);
    const names = entries.map(({ server, uri: own, uriTemplate }) => ({
      server,
      name: String(own ?? uriTemplate),
    }));
    const likenesses = [
      (name: string): boolean => name === uri,
      (name: string): boolean =>
        name.indexOf('{') > 0 && uri.startsWith(name.slice(0, name.indexOf('{'))),
      (name: string): boolean => name.split(':')[0] === uri.split(':')[0],
    ];
    for (const isLike of likenesses) {
      const [server, ...rivals] = new Set(
        names.filter(({ name }) => isLike(name)).map((it) => it.server),
      );
      if (server === undefined) continue;
      if (rivals.length === 0) return server;
      const problem = `The servers ${[server, ...rivals].join(', ')} may each have this URI.`;
      throw new ProtocolError(
        INVALID_PARAMS,
        `${problem} Name one, with ${RESOURCES} or ?server=.`,
        { uri },
      );
    }
    throw new ProtocolError(
      INVALID_PARAMS,
      'No server that this caller may use has this resource.',
      { uri },
    );
  }

  private async page(
    tool: string,
    cursor = '0',
  ): Promise<
    Partial<Record<'resources' | 'templates' | 'prompts', Entry[]>> & {
      nextCursor?: string;
      _meta?: JsonObject;
    }
  > {
    const { visitor } = this.visit;
    if (!/^\d{1,9}$/.test(cursor)) throw new ProtocolError(INVALID_PARAMS, 'Unknown cursor.');
    if (visitor.serversFor(tool).length === 0) return {};
    const args = {
      action: 'list',
      offset: Number(cursor),
      ...(visitor.server && { server: visitor.server }),
    };
    // A list is no part of the request that may have led to it.
    const request = { ...this.request, requestState: undefined, inputResponses: undefined };
    const { next_offset, problems, ...lists } = await this.call(tool, args, request);
    return {
      ...lists,
      _meta: { 'toolplane/problems': problems },
      nextCursor: typeof next_offset === 'number' ? String(next_offset) : undefined,
    };
  }

  private async call(name: string, args: JsonObject, request = this.request): Promise<JsonObject> {
    const ending = await new Exchange({ name, args, isOwnName: true }, request, this.visit).run();
    if ('question' in ending) return { ...ending.question };
    const { result } = ending;
    if (result.state !== 'finished' || result.error) throw errorOf(result, args.uri);
    if (result.truncated && result.structured === undefined) {
      throw new ProtocolError(INTERNAL_ERROR, `It is too large to relay. Use the tool ${name}.`);
    }
    const reply = isJsonObject(result.structured) ? result.structured : {};
    if (args.action === 'list') return reply;
    return (await this.withBodies(reply, result.media)) as JsonObject;
  }

  /** Puts back each body that was saved to a file. */
  private async withBodies(value: unknown, media: Media[]): Promise<unknown> {
    if (Array.isArray(value)) {
      const items: unknown[] = [];
      for (const item of value) items.push(await this.withBodies(item, media));
      return items;
    }
    if (!isJsonObject(value)) return value;
    const { field, path, ...rest } = value;
    if (typeof field !== 'string') {
      const values = (await this.withBodies(Object.values(value), media)) as unknown[];
      return Object.fromEntries(Object.keys(value).map((key, index) => [key, values[index]]));
    }
    const file = media.find((it) => it.path === path);
    if (!file)
      throw new ProtocolError(INTERNAL_ERROR, 'Its content could not be saved in the workspace.');
    const bytes = await this.visit.visitor.readMedia(file.path, this.bytesLeft);
    this.bytesLeft -= bytes.length;
    return { ...rest, [field]: bytes.toString(field === 'text' ? 'utf8' : 'base64') };
  }
}

function errorOf(result: CallResult, uri: unknown): ProtocolError {
  const { error, call_id, state } = result;
  const code = error && CALLERS_FAULTS.includes(error.code) ? INVALID_PARAMS : INTERNAL_ERROR;
  const data = {
    uri,
    'toolplane/call_id': call_id,
    'toolplane/state': state,
    'toolplane/error': error,
  };
  return new ProtocolError(code, error?.message ?? heldMessageOf(result), data);
}
