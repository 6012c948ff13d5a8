import type { FastifyInstance, FastifyRequest } from 'fastify';
import type { Clock } from '#concurrency';
import type { ConfigCache } from '#config-cache';
import { Fault, type Input, type SignedIn, type SignInIssuers } from '#contracts';
import type { ServiceSettings } from '#service';
import { bearerOf } from '../../calls/authenticator.ts';
import type { Issuers } from '../../calls/identity/issuers.ts';
import type { SignIns } from '../../calls/identity/sign-ins.ts';
import { validatorOf } from '../http/validation.ts';
import type { CodeFlow } from './code-flow.ts';
import { describeProtectedResource } from './protected-resource.ts';
import { publicUrlOf } from './public-url.ts';

const CALLBACK = '/auth/callback';
const TEXT_LENGTH_MAX = 8_192;
/** `toolplane login` waits on this port of the person's own machine. */
const PORT_IN_STATE = /\.(\d{4,5})$/;

const text = (name: string): Input => ({
  name,
  field: name,
  in: 'body',
  type: 'string',
  required: true,
  max: TEXT_LENGTH_MAX,
});
const PORT: Input = {
  name: 'port',
  field: 'port',
  in: 'body',
  type: 'uint',
  min: 1024,
  max: 65_535,
};
const readBeginning = validatorOf([text('issuer'), PORT]);
const readFinish = validatorOf([text('ticket'), text('answer')]);

/** What a person needs before they have a key. None of it uses a cookie. */
export class SignInRoutes {
  private loadedFlow?: Promise<CodeFlow>;

  constructor(
    private readonly config: ConfigCache,
    private readonly settings: ServiceSettings,
    private readonly issuers: Issuers,
    private readonly signIns: SignIns,
    private readonly clock: Clock,
  ) {}

  mount(fastify: FastifyInstance): void {
    describeProtectedResource(fastify, this.config, this.settings);
    void fastify.register(async (scope) => {
      scope.addHook('onRequest', async (_request, reply) => {
        void reply.headers({ 'cache-control': 'no-store', 'referrer-policy': 'no-referrer' });
      });
      scope.get('/auth/issuers', () => this.listIssuers());
      scope.post('/auth/begin', (request) => this.begin(request));
      scope.get(CALLBACK, (request, reply) => reply.redirect(onwardFrom(request), 303));
      scope.post('/auth/finish', (request) => this.finish(request));
      scope.post('/auth/sign-out', (request) => this.signOut(request));
    });
  }

  private async listIssuers(): Promise<SignInIssuers> {
    const { issuers } = (await this.config.platform()).identity;
    return { issuers: issuers.filter(({ client_id }) => client_id).map(({ issuer }) => issuer) };
  }

  private async begin({ body, raw }: FastifyRequest): Promise<{ url: string; ticket: string }> {
    const { issuer, port } = readBeginning(body) as { issuer: string; port?: number };
    const redirectUri = publicUrlOf(raw, this.settings) + CALLBACK;
    return (await this.flow()).begin(issuer, redirectUri, port ? `.${port}` : '');
  }

  private async finish({ body }: FastifyRequest): Promise<SignedIn> {
    const { ticket, answer } = readFinish(body) as { ticket: string; answer: string };
    const { issuer, claims } = await (await this.flow()).finish(ticket, answer);
    const { key, principal } = await this.signIns.open(issuer, claims);
    const { name, kind, tenant = '', expiresAt } = principal;
    return { key, name, kind, tenant, expires_at: expiresAt?.toISOString() ?? '' };
  }

  private async signOut({ headers }: FastifyRequest): Promise<{ issuer_url?: string }> {
    const issuer = await this.signIns.close(bearerOf(headers.authorization ?? ''));
    if (!issuer) return {};
    // The person is signed out here even when the issuer is down, or no longer trusted.
    return { issuer_url: await (await this.flow()).signOutUrl(issuer).catch(() => undefined) };
  }

  /** The library is loaded when the first person comes. */
  private flow(): Promise<CodeFlow> {
    return (this.loadedFlow ??= import('./code-flow.ts').then(
      ({ CodeFlow }) => new CodeFlow(this.issuers, this.config, this.clock),
    ));
  }
}

/** Hands the issuer's answer to whoever holds the ticket, without which it is of no use. */
function onwardFrom({ url }: FastifyRequest): string {
  const answer = new URLSearchParams(url.replace(/^[^?]*/, ''));
  const state = answer.get('state');
  if (!state) throw new Fault('bad_request', 'Only an issuer sends people here, after a sign-in.');
  const port = PORT_IN_STATE.exec(state)?.[1];
  if (port) return `http://127.0.0.1:${port}/?${answer.toString()}`;
  return `/console#${new URLSearchParams({ answer: answer.toString() }).toString()}`;
}
