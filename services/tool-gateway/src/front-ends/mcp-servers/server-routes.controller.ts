import { randomUUID } from 'node:crypto';
import { Controller } from '@nestjs/common';
import type { FastifyInstance, FastifyRequest } from 'fastify';
import { Bus, failureOf, Handles } from '#bus';
import {
  callerIssuer,
  Fault,
  Mcp,
  McpAddress,
  McpCallers,
  McpNotices,
  type McpSignInParties,
  McpSignIns,
  signInAddresses,
  signInClient,
  type WebAddress,
} from '#contracts';
import { ServiceSettings } from '#service';
import { withStatus } from '../http/fault.filter.ts';
import { confirmationPage, failurePage, PAGE_HEADERS, sendPage, successPage } from './pages.ts';

const PATHS = signInAddresses('');
/** A step may take several requests to the server and its issuer. */
const PATIENCE = { timeoutMs: 60_000 };
const COOKIE_SECONDS = 900;
const EVERY_ADDRESS = /\/\/(0\.0\.0\.0|\[::\]):/;

interface AtLink {
  Params: { code: string };
}

/** What users' browsers, issuers and bridged servers ask of the gateway. None of it takes a key. */
@Controller()
export class ServerRoutesController {
  private publicUrl = '';

  constructor(
    private readonly bus: Bus,
    private readonly settings: ServiceSettings,
  ) {}

  @Handles(McpAddress.get)
  address(): WebAddress {
    return { url: this.publicUrl };
  }

  mount(fastify: FastifyInstance, httpUrl: string): void {
    this.publicUrl = this.settings.publicUrl ?? httpUrl.replace(EVERY_ADDRESS, '//127.0.0.1:');
    fastify.get(PATHS.clientDocument, () => ({
      client_id: signInAddresses(this.publicUrl).clientDocument,
      ...signInClient(this.publicUrl),
      token_endpoint_auth_method: 'none',
    }));
    fastify.get<{ Params: { tenant: string } }>(
      `${callerIssuer('', ':tenant')}/jwks.json`,
      ({ params }, reply) =>
        params.tenant ? this.bus.request(McpCallers.getKeys, params) : reply.callNotFound(),
    );
    void fastify.register(async (scope) => this.mountPages(scope));
  }

  private mountPages(scope: FastifyInstance): void {
    scope.removeAllContentTypeParsers();
    scope.addContentTypeParser('*', { parseAs: 'buffer' }, (_request, _body, done) => done(null));
    scope.addHook('onRequest', async (_request, reply) => void reply.headers(PAGE_HEADERS));
    scope.setErrorHandler((error, _request, reply) => {
      const failure = failureOf(error);
      return sendPage(withStatus(reply, failure), failurePage(failure.message));
    });
    scope.get<AtLink>(`${PATHS.links}/:code`, async ({ params }, reply) =>
      sendPage(reply, confirmationPage(await this.bus.request(McpSignIns.describe, params))),
    );
    scope.post<AtLink>(`${PATHS.links}/:code`, async (request, reply) => {
      this.requireOwnPage(request);
      const browser = this.browserOf(request) || randomUUID();
      const beginning = { code: request.params.code, browser, public_url: this.publicUrl };
      const { url } = await this.bus.request(McpSignIns.begin, beginning, PATIENCE);
      const terms = `Path=/; Max-Age=${COOKIE_SECONDS}; HttpOnly; SameSite=Lax${this.isSecure ? '; Secure' : ''}`;
      return reply
        .header('set-cookie', `${this.cookieName}=${browser}; ${terms}`)
        .redirect(url, 303);
    });
    scope.get(PATHS.callback, { exposeHeadRoute: false }, async (request, reply) =>
      sendPage(reply, successPage(await this.finish(request))),
    );
  }

  private async finish(request: FastifyRequest): Promise<McpSignInParties> {
    const { state, code, iss, error } = Object.fromEntries(
      new URL(request.url, this.publicUrl).searchParams,
    );
    const answer = { state, code, iss, error, browser: this.browserOf(request) };
    const parties = await this.bus.request(McpSignIns.finish, answer, PATIENCE);
    const { tenant, server, user_id } = parties;
    // So that the user's next list has the server's tools. If this fails, that list tries again.
    await this.bus.request(Mcp.refresh, { tenant, server, user_id }).catch(() => undefined);
    this.bus.notify(McpNotices.noteTools, { tenant });
    return parties;
  }

  /** Another site that sent the form could take a visitor past the page that says whose link it is. */
  private requireOwnPage({ headers: { origin, 'sec-fetch-site': site } }: FastifyRequest): void {
    const isOwn = site
      ? site === 'same-origin'
      : !origin || origin === new URL(this.publicUrl).origin;
    if (!isOwn) throw new Fault('denied', 'Open the link itself, and confirm there.');
  }

  private get isSecure(): boolean {
    return this.publicUrl.startsWith('https:');
  }

  /** The prefix keeps a neighbouring host from setting it. */
  private get cookieName(): string {
    return `${this.isSecure ? '__Host-' : ''}toolplane-mcp-sign-in`;
  }

  private browserOf({ headers: { cookie = '' } }: FastifyRequest): string {
    return new RegExp(`(?:^|; *)${this.cookieName}=([\\da-f-]{36})(?:;|$)`).exec(cookie)?.[1] ?? '';
  }
}
