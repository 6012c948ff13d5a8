import { existsSync } from 'node:fs';
import type { Command, CommandOptions } from 'commander';
import { type Actor, type Failure, Fault, messageOf, parseMessage } from '#contracts';
import { DATA_FOLDER, readConnection } from './connection-file.ts';
import { readLogin, type SavedLogin } from './saved-login.ts';

const DEFAULT_NAME = 'default';
const TENANT_OF_KEY = /^tp_(.+)_[0-9a-f]{40}$/;
const TOKEN_OR_SIGN_IN = /^(tps_|ey.+\..+\.)/;

export interface ClientOptions {
  data?: string;
  tenant?: string;
  json?: boolean;
}

type Query = Record<string, string | number | boolean | undefined>;
type HeaderMap = Record<string, string>;

/** Adds a command that talks to a running Toolplane. */
export const clientCommand = (
  parent: Command,
  usage: string,
  description: string,
  options?: CommandOptions,
): Command =>
  parent
    .command(usage, options)
    .description(description)
    .option('--data <folder>', `the folder of a running "toolplane up" (default: ${DATA_FOLDER})`)
    .option('--tenant <name>', "the tenant (default: the key's own, or the only one)")
    .option('--json', 'print JSON');

/** Builds a path whose values stay single segments: path`/v1/admin/tenants/${name}`. */
export const path = (parts: TemplateStringsArray, ...values: string[]): string =>
  String.raw({ raw: parts }, ...values.map(encodeURIComponent));

/** A command that is meant for a local plane must never reach the company's instead. */
async function loginFor(url: string | undefined): Promise<SavedLogin | undefined> {
  const login = await readLogin();
  const meant = url || (await readConnection(DATA_FOLDER).catch(() => undefined))?.http_url;
  return (!meant && !existsSync(DATA_FOLDER)) || meant?.replace(/\/+$/, '') === login?.url
    ? login
    : undefined;
}

/** A key says which it is. Of a token or a sign-in, only the gateway knows. */
async function tenantOf(api: Api): Promise<string | undefined> {
  if (!TOKEN_OR_SIGN_IN.test(api.key)) return TENANT_OF_KEY.exec(api.key)?.[1];
  return (await api.request<Actor>('GET', '/v1/admin/whoami')).tenant || undefined;
}

/** The HTTP API of a running Toolplane. */
export class Api {
  private constructor(
    readonly url: string,
    readonly key: string,
    /** The tenant that was named, or that the key belongs to. */
    readonly chosenTenant: string | undefined,
    private readonly localTenants: string[],
  ) {}

  static at(url: string, key = '', tenant?: string): Api {
    return new Api(url.replace(/\/+$/, ''), key, tenant, []);
  }

  /** In this order: `--data`, the environment, a plane in the default folder, a saved login. */
  static async connect({ data, tenant }: ClientOptions): Promise<Api> {
    const { TOOLPLANE_URL: url, TOOLPLANE_KEY: key } = process.env;
    if (data === undefined && url && key) {
      return Api.at(url, key, tenant ?? (await tenantOf(Api.at(url, key))));
    }
    const login = data === undefined && !key ? await loginFor(url) : undefined;
    if (login) return Api.at(login.url, login.key, tenant ?? (login.tenant || undefined));
    if (data === undefined && (url || key))
      throw new Error('Set both TOOLPLANE_URL and TOOLPLANE_KEY, or run "toolplane login".');
    const local = await readConnection(data ?? DATA_FOLDER);
    return new Api(local.http_url, local.master_key, tenant, Object.keys(local.tenants));
  }

  /** For a command that needs one tenant. */
  get tenant(): string {
    const [only, ...others] = this.localTenants;
    if (this.chosenTenant) return this.chosenTenant;
    if (only && others.length === 0) return only;
    if (this.localTenants.includes(DEFAULT_NAME)) return DEFAULT_NAME;
    throw new Error(
      `Name a tenant with --tenant${only ? `: ${this.localTenants.join(', ')}` : ''}.`,
    );
  }

  /** Throws the API's error. */
  async request<Reply>(
    method: string,
    route: string,
    { query, body, headers }: { query?: Query; body?: unknown; headers?: HeaderMap } = {},
  ): Promise<Reply> {
    const init =
      body === undefined
        ? { headers }
        : {
            body: JSON.stringify(body),
            headers: { ...headers, 'content-type': 'application/json' },
          };
    const text = await (await this.fetch(route, { method, ...init }, query)).text();
    return (text ? parseMessage(text) : undefined) as Reply;
  }

  /** For bodies that are streamed. Throws the API's error. */
  async fetch(
    route: string,
    init: Omit<RequestInit, 'headers'> & { headers?: HeaderMap } = {},
    query: Query = {},
  ): Promise<Response> {
    const url = new URL(this.url + route);
    for (const [name, value] of Object.entries(query)) {
      if (value !== undefined) url.searchParams.set(name, String(value));
    }
    const headers = { ...init.headers, authorization: `Bearer ${this.key}` };
    const response = await fetch(url, { ...init, headers }).catch((error: Error) => {
      throw new Error(
        `Toolplane does not answer at ${this.url}: ${messageOf(error.cause ?? error)}`,
      );
    });
    if (response.ok) return response;
    const reply = (await response.json().catch(() => ({}))) as { error?: Failure };
    throw reply.error
      ? Fault.from(reply.error)
      : new Error(`${this.url} answered ${response.status}.`);
  }
}
