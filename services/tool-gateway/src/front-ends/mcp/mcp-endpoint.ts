import type { IncomingMessage, ServerResponse } from 'node:http';
import type { FastifyInstance } from 'fastify';
import type { Bus } from '#bus';
import type { ConfigCache } from '#config-cache';
import { McpNotices } from '#contracts';
import type { ServiceSettings } from '#service';
import { log } from '#telemetry';
import { TENANT_HEADER } from '../../calls/authenticator.ts';
import { headerOf } from '../http/requests.ts';
import { challengeOf } from '../sign-in/protected-resource.ts';
import { mcpResourcesOf, publicUrlOf } from '../sign-in/public-url.ts';
import { Cancellations } from './cancellations.ts';
import type { RequestHandler } from './request-handler.ts';
import { GatewayVisitor, type VisitorParts } from './gateway-visitor.ts';
import { ListWatchers } from './list-watchers.ts';
import { OlderSessions } from './older-sessions.ts';
import { ALLOWED_HOSTS_VARIABLE, parseAllowedHosts } from './origin.check.ts';
import { contextOf } from './visit-context.ts';

const NO_BODY = new Uint8Array();

/** Mounts `/mcp` on the gateway. The SDK is loaded when the first client comes. */
export class McpEndpoint {
  private readonly watchers = new ListWatchers();
  private readonly cancellations: Cancellations;
  private readonly sessions: OlderSessions;
  private handler?: Promise<RequestHandler>;
  private stopListening: (() => void)[] = [];

  constructor(
    private readonly bus: Bus,
    private readonly settings: ServiceSettings,
    private readonly config: ConfigCache,
    private readonly parts: VisitorParts,
  ) {
    this.cancellations = new Cancellations((key, reason) =>
      bus.notify(McpNotices.noteCancel, { key, reason }),
    );
    this.sessions = new OlderSessions(bus);
    parts.catalogue.onChange((tenant) => this.watchers.wake(tenant));
    config.onChange((tenants) => tenants.forEach((tenant) => this.watchers.wake(tenant)));
  }

  start(): void {
    this.stopListening = [
      this.bus.listen(McpNotices.noteCancel, ({ key, reason }) =>
        this.cancellations.hear(key, reason),
      ),
      this.bus.listen(McpNotices.noteResource, ({ subscriber, uri }) =>
        this.watchers.noteResource(subscriber, uri),
      ),
      this.sessions.listen(),
    ];
  }

  /** Streams of notices never end by themselves. Their clients open new ones, on another replica. */
  drain(): void {
    this.watchers.close();
  }

  stop(): void {
    this.watchers.close();
    for (const stop of this.stopListening) stop();
  }

  mount(fastify: FastifyInstance): void {
    void fastify.register(async (scope) => {
      scope.removeAllContentTypeParsers();
      scope.addContentTypeParser('*', { parseAs: 'buffer' }, (_request, body, done) =>
        done(null, body),
      );
      scope.all<{ Body?: Buffer }>('/mcp', (request, reply) => {
        reply.hijack();
        void this.serve(request.raw, reply.raw, request.body ?? NO_BODY);
      });
    });
  }

  private async serve(
    request: IncomingMessage,
    response: ServerResponse,
    body: Uint8Array,
  ): Promise<void> {
    try {
      await (await (this.handler ??= this.loadHandler())).serve(request, response, body);
    } catch (error) {
      log.error({ error }, 'An MCP request failed');
      if (!response.headersSent) response.writeHead(500);
      response.end();
    }
  }

  private async loadHandler(): Promise<RequestHandler> {
    const { RequestHandler } = await import('./request-handler.ts');
    return new RequestHandler({
      admit: (request, bytes) => this.admit(request, bytes),
      challenge: (request) => this.challenge(request),
      allowedHosts: parseAllowedHosts(this.settings.env[ALLOWED_HOSTS_VARIABLE]),
      cancellations: this.cancellations,
      sessions: this.sessions,
      watchers: this.watchers,
    });
  }

  private async challenge(request: IncomingMessage): Promise<string> {
    const { issuers } = (await this.config.platform()).identity;
    const hadToken = request.headers.authorization !== undefined;
    return challengeOf(issuers, publicUrlOf(request, this.settings), hadToken);
  }

  private async admit(request: IncomingMessage, bytes: number): Promise<GatewayVisitor> {
    const query = new URLSearchParams(request.url?.replace(/^[^?]*/, ''));
    const sent = headerOf(request);
    const header = (name: string): string =>
      sent(name) || (name === TENANT_HEADER ? (query.get('tenant') ?? '') : '');
    const access = await this.parts.authenticator.admit(
      { header, source: request.socket.remoteAddress },
      () => mcpResourcesOf(request, this.settings),
    );
    const context = contextOf(query, access);
    const caller = await this.parts.callers.resolve(context, access);
    const server = query.get('server') ?? undefined;
    const trace = { traceparent: sent('traceparent'), tracestate: sent('tracestate') };
    return new GatewayVisitor({ access, context, caller, server, trace, bytes }, this.parts);
  }
}
