import { hash } from 'node:crypto';
import {
  type Client,
  INTERNAL_ERROR,
  isSpecType,
  METHOD_NOT_FOUND,
  ProtocolError,
  type RequestOptions,
} from '@modelcontextprotocol/client';
import { z } from 'zod';
import { Fault, isJsonObject, type JsonObject } from '#contracts';
import { encodedBytes } from '#tool-kit';

const PAGE_COUNT_MAX = 100;
const LIST_BYTES_MAX = 600 * 1024;
const ENTRY_BYTES_MAX = 32 * 1024;
/** What one counts for in the list's bound, so that a flood of them ends too. */
const MALFORMED_ENTRY_BYTES = 128;
const SUBSCRIPTION_COUNT_MAX = 1_000;

/** The field of a page that has the entries, that of an entry which names it, and its test. */
type List = [entries: string, id: string, isValid: (entry: unknown) => boolean];

const LISTS: Record<string, List> = {
  'resources/list': ['resources', 'uri', isSpecType.Resource],
  'resources/templates/list': ['resourceTemplates', 'uriTemplate', isSpecType.ResourceTemplate],
  'prompts/list': ['prompts', 'name', isSpecType.Prompt],
};
const LIST_FIELDS = Object.values(LISTS).map(([field]) => field);

const anyResult = z.looseObject({});

/** The SDK refuses a whole list over one malformed entry, so it is shown an empty one. */
export function withUncheckedEntries<Result extends object>(result: Result): Result {
  const field = LIST_FIELDS.find((name) => name in result);
  return field
    ? { ...result, unchecked_entries: (result as JsonObject)[field], [field]: [] }
    : result;
}

export interface Subscriber {
  id: string;
  onUpdated(uri: string): void;
}

interface Subscription {
  subscribers: Map<string, Subscriber>;
  close(): Promise<unknown>;
}

/** What is asked of a server apart from its tools: resources, prompts and completions. */
export class ContentRequests {
  private readonly subscriptions = new Map<string, Subscription>();

  constructor(private readonly client: Client) {
    client.setNotificationHandler('notifications/resources/updated', ({ params: { uri } }) => {
      for (const it of this.subscriptions.get(uri)?.subscribers.values() ?? []) it.onUpdated(uri);
    });
  }

  /** Whether the server has resources or prompts, whichever the method is about. */
  offers(method: string): boolean {
    const { prompts, resources, completions } = this.client.getServerCapabilities() ?? {};
    if (method.startsWith('completion/')) return completions !== undefined;
    return (method.startsWith('prompts/') ? prompts : resources) !== undefined;
  }

  async send(
    method: string,
    params: JsonObject,
    options: RequestOptions,
    subscriber?: Subscriber,
  ): Promise<JsonObject> {
    const list = LISTS[method];
    if (list) return this.offers(method) ? this.list(method, list, options) : { entries: [] };
    if (!this.offers(method)) {
      if (method === 'completion/complete') return { completion: { values: [] } };
      throw new Fault('invalid_arguments', `This server has no ${method.split('/')[0]}.`);
    }
    const uri = String(params.uri);
    if (subscriber && method === 'resources/subscribe')
      await this.subscribe(uri, subscriber, options);
    else if (subscriber && method === 'resources/unsubscribe')
      await this.unsubscribe(uri, subscriber);
    else return this.client.request({ method: method as 'prompts/get', params }, options);
    return {};
  }

  /** Every page. A malformed entry is counted and left out, and so is a server's own metadata. */
  private async list(
    method: string,
    [field, id, isValid]: List,
    options: RequestOptions,
  ): Promise<JsonObject> {
    const entries = new Map<unknown, JsonObject>();
    const cursors = new Set<unknown>();
    // By digest, since a server that ignores a cursor sends a page again.
    const malformed = new Set<string>();
    let bytes = 0;
    for (let cursor: unknown; cursors.size < PAGE_COUNT_MAX && bytes <= LIST_BYTES_MAX;) {
      const page: JsonObject = await this.client
        .request({ method, params: { cursor } }, anyResult, options)
        .catch((error: { code?: unknown }) => {
          // Many servers that have resources have no templates.
          if (error.code === METHOD_NOT_FOUND) return { unchecked_entries: [] };
          throw error;
        });
      const sent = page.unchecked_entries;
      if (!Array.isArray(sent))
        throw new ProtocolError(INTERNAL_ERROR, `its answer to ${method} has no list of ${field}`);
      for (const given of sent) {
        if (bytes > LIST_BYTES_MAX) break;
        const {
          icons: _icons,
          _meta: _own,
          ...entry
        } = isJsonObject(given) ? withoutNulls(given) : {};
        const size = encodedBytes(entry);
        // A client would refuse the list of all its servers over one entry.
        if (!isValid(entry) || size > ENTRY_BYTES_MAX) {
          malformed.add(hash('sha1', JSON.stringify(given)));
          bytes += MALFORMED_ENTRY_BYTES;
        } else if ((bytes += size) <= LIST_BYTES_MAX) entries.set(entry[id], entry);
      }
      cursor = page.nextCursor;
      const isLast = !cursor || cursors.has(cursor);
      if (isLast && bytes <= LIST_BYTES_MAX)
        return { entries: [...entries.values()], skipped: malformed.size };
      cursors.add(cursor);
    }
    return { entries: [...entries.values()], skipped: malformed.size, is_cut: true };
  }

  private async subscribe(
    uri: string,
    subscriber: Subscriber,
    options: RequestOptions,
  ): Promise<void> {
    const { client, subscriptions } = this;
    if (!client.getServerCapabilities()?.resources?.subscribe) {
      throw new Fault(
        'invalid_arguments',
        'This server does not tell of changes to its resources.',
      );
    }
    const count = [...subscriptions.values()].reduce((sum, it) => sum + it.subscribers.size, 0);
    if (count >= SUBSCRIPTION_COUNT_MAX) {
      throw new Fault('overloaded', `This connection has ${SUBSCRIPTION_COUNT_MAX} subscriptions.`);
    }
    if (!subscriptions.has(uri)) {
      const close = await this.follow(uri, options.signal);
      // Another call may have subscribed meanwhile.
      if (!subscriptions.has(uri)) subscriptions.set(uri, { subscribers: new Map(), close });
    }
    subscriptions.get(uri)?.subscribers.set(subscriber.id, subscriber);
  }

  private async follow(uri: string, signal?: AbortSignal): Promise<Subscription['close']> {
    const { client } = this;
    if (client.getProtocolEra() === 'modern') {
      const stream = await client.listen({ resourceSubscriptions: [uri] });
      void stream.closed.then(() => this.subscriptions.delete(uri));
      return () => stream.close();
    }
    await client.subscribeResource({ uri }, { signal });
    return () => client.unsubscribeResource({ uri });
  }

  private async unsubscribe(uri: string, { id }: Subscriber): Promise<void> {
    const subscription = this.subscriptions.get(uri);
    subscription?.subscribers.delete(id);
    if (subscription?.subscribers.size !== 0) return;
    this.subscriptions.delete(uri);
    await subscription.close();
  }
}

/** Careless servers send null for a field that they mean to leave out. */
const withoutNulls = (entry: JsonObject): JsonObject =>
  JSON.parse(JSON.stringify(entry, (_key, value: unknown) => value ?? undefined)) as JsonObject;
