import type {
  FetchLike,
  JSONRPCMessage,
  JSONRPCRequest,
  Transport,
} from '@modelcontextprotocol/client';
import { isFault, type JsonObject, parseExactJson, unmarkIntegers } from '#contracts';
import {
  Interrupted,
  reasonOf,
  signInDemandOf,
  Undelivered,
  undeliveredIfUnconnected,
} from '../upstream/delivery-errors.ts';
import { isSafe, resultOf } from './reply-reader.ts';
import { requestFor } from './request-builder.ts';
import type { RestApi } from './rest-api.ts';

const INVALID_PARAMS = -32_602;
const METHOD_NOT_FOUND = -32_601;

export interface ApiConnection {
  api: RestApi;
  url: string;
  headers: Record<string, string>;
  fetch: FetchLike;
  /** Only the tenant's connection has it, and lists the tools. */
  fetchDocument?: FetchLike;
}

type Answer = { result: JsonObject } | { error: { code: number; message: string } };

/** Plays an MCP server for a REST API, so that its tools take the same path as any server's. */
export class ApiTransport implements Transport {
  onclose?: () => void;
  onmessage?: (message: JSONRPCMessage) => void;

  private readonly open = new Map<unknown, AbortController>();

  constructor(private readonly connection: ApiConnection) {}

  start(): Promise<void> {
    return Promise.resolve();
  }

  async send(message: JSONRPCMessage): Promise<void> {
    if (!('method' in message)) return;
    if (message.method === 'notifications/cancelled')
      this.open.get(message.params?.requestId)?.abort();
    if (!('id' in message)) return;
    const controller = new AbortController();
    this.open.set(message.id, controller);
    try {
      const answer = await this.answer(message, controller.signal);
      this.onmessage?.({ jsonrpc: '2.0', id: message.id, ...answer });
    } finally {
      this.open.delete(message.id);
    }
  }

  close(): Promise<void> {
    for (const controller of this.open.values()) controller.abort();
    this.onclose?.();
    return Promise.resolve();
  }

  private async answer(
    { method, params = {} }: JSONRPCRequest,
    signal: AbortSignal,
  ): Promise<Answer> {
    const { api, fetchDocument } = this.connection;
    switch (method) {
      case 'initialize': {
        const serverInfo = { name: 'openapi', version: '1' };
        return {
          result: {
            protocolVersion: params.protocolVersion,
            capabilities: { tools: {} },
            serverInfo,
          },
        };
      }
      case 'ping':
        return { result: {} };
      case 'tools/list':
        return { result: { tools: fetchDocument ? await api.list(fetchDocument) : [] } };
      case 'tools/call':
        return this.call(params, signal);
      default:
        return { error: { code: METHOD_NOT_FOUND, message: 'A REST API has only tools' } };
    }
  }

  private async call(params: JsonObject, signal: AbortSignal): Promise<Answer> {
    const { api, url: base, headers, fetch } = this.connection;
    const { offered, routes } = api.inForce;
    const operation = offered.get(String(params.name));
    if (!operation)
      return { error: { code: METHOD_NOT_FOUND, message: 'Its document has no such operation' } };
    const args = parseExactJson(
      unmarkIntegers(JSON.stringify(params.arguments ?? {})),
    ) as JsonObject;
    try {
      const { url, ...request } = requestFor({ url: base, headers, routes }, operation, args);
      // A change is sent once, and only to where the configuration says.
      const redirect = isSafe(request.method) ? 'follow' : 'manual';
      const response = await fetch(url, { ...request, redirect, signal }).catch(
        undeliveredIfUnconnected,
      );
      return { result: await resultOf(response, request.method) };
    } catch (error) {
      if (isFault(error, 'invalid_arguments'))
        return { error: { code: INVALID_PARAMS, message: error.message } };
      if (error instanceof Undelivered || signInDemandOf(error)) throw error;
      if (!isSafe(operation.method)) throw new Interrupted(reasonOf(error));
      return {
        result: {
          content: [{ type: 'text', text: `The request failed: ${reasonOf(error)}` }],
          isError: true,
        },
      };
    }
  }
}
