import { readFileSync } from 'node:fs';
import { delimiter, resolve } from 'node:path';
import type { BusSettings } from '#bus';
import type { DatabaseSettings } from '#event-store';

type Environment = Record<string, string | undefined>;

const KEY_LENGTH_MIN = 16;

const withPassword = (url: string, password: string): string =>
  Object.assign(new URL(url), { password: encodeURIComponent(password) }).href;

/** A service's environment, read and checked. A variable is demanded only by those who use it. */
export class ServiceSettings {
  private volume?: string;

  constructor(readonly env: Environment) {}

  get nats(): BusSettings {
    const { env } = this;
    const tls = {
      caFile: env.TOOLPLANE_NATS_CA_FILE || undefined,
      certFile: env.TOOLPLANE_NATS_CERT_FILE || undefined,
      keyFile: env.TOOLPLANE_NATS_KEY_FILE || undefined,
    };
    return {
      url: this.required('TOOLPLANE_NATS_URL'),
      user: env.TOOLPLANE_NATS_USER,
      password: env.TOOLPLANE_NATS_PASSWORD,
      credentialsFile: env.TOOLPLANE_NATS_CREDS_FILE,
      tls: tls.caFile || tls.certFile ? tls : undefined,
    };
  }

  /** How many copies JetStream keeps of a stream that Toolplane creates. */
  get natsReplicas(): number {
    return this.wholeNumber('TOOLPLANE_NATS_REPLICAS', 1);
  }

  get database(): DatabaseSettings {
    const url = this.required('TOOLPLANE_DATABASE_URL');
    const passwordFile = this.env.TOOLPLANE_DATABASE_PASSWORD_FILE;
    return {
      url: passwordFile ? withPassword(url, readFileSync(passwordFile, 'utf8').trim()) : url,
      poolSize: this.wholeNumber('TOOLPLANE_DATABASE_POOL_SIZE', 10),
      preparedStatements: this.flag('TOOLPLANE_DATABASE_PREPARED_STATEMENTS', true),
    };
  }

  get workspaceRoot(): string {
    return (this.volume ??= resolve(this.required('TOOLPLANE_WORKSPACE_ROOT')));
  }

  /** What no sandboxed program may read. */
  get concealment(): { secretPaths: string[]; privatePaths: string[] } {
    const listed = (...names: string[]): string[] =>
      names.flatMap((name) => this.env[name]?.split(delimiter) ?? []).filter(Boolean);
    const logins = listed('TOOLPLANE_NATS_CREDS_FILE', 'TOOLPLANE_NATS_KEY_FILE');
    return {
      secretPaths: [this.workspaceRoot, ...logins, ...listed('TOOLPLANE_SECRET_PATHS')],
      privatePaths: listed('TOOLPLANE_PRIVATE_PATHS'),
    };
  }

  get masterKeys(): string[] {
    return this.keys('TOOLPLANE_MASTER_KEYS');
  }

  /** Newest first. */
  get encryptionKeys(): string[] {
    return this.keys('TOOLPLANE_ENCRYPTION_KEYS');
  }

  get http(): { host: string; port: number } {
    const host = this.env.TOOLPLANE_HTTP_HOST || '127.0.0.1';
    return { host, port: this.wholeNumber('TOOLPLANE_HTTP_PORT', 8080) };
  }

  /** Where people's browsers reach the gateway, with no slash at the end. */
  get publicUrl(): string | undefined {
    const text = this.env.TOOLPLANE_PUBLIC_URL?.trim();
    if (!text) return undefined;
    if (!/^https?:\/\/[^?#@]+$/i.test(text) || !URL.canParse(text)) {
      const form = 'an address such as https://toolplane.example.com';
      throw new Error(`TOOLPLANE_PUBLIC_URL must be ${form}, not "${text}".`);
    }
    return new URL(text).href.replace(/\/+$/, '');
  }

  /** How long work that is under way may go on after a stop is asked for. */
  get drainMs(): number {
    return this.wholeNumber('TOOLPLANE_DRAIN_MS', 25_000);
  }

  /** How long a stopping service goes on taking work, while load balancers learn of the stop. */
  get drainDelayMs(): number {
    return this.wholeNumber('TOOLPLANE_DRAIN_DELAY_MS', 0);
  }

  wholeNumber(name: string, fallback: number): number {
    const text = this.env[name]?.trim();
    if (!text) return fallback;
    if (!/^\d+$/.test(text)) throw new Error(`${name} must be a whole number, not "${text}".`);
    return Number(text);
  }

  flag(name: string, fallback: boolean): boolean {
    const text = this.env[name]?.trim().toLowerCase();
    if (!text) return fallback;
    if (text === 'true' || text === 'false') return text === 'true';
    throw new Error(`${name} must be true or false, not "${text}".`);
  }

  private required(name: string): string {
    const value = this.env[name]?.trim();
    if (!value) throw new Error(`${name} is not set, and this service needs it.`);
    return value;
  }

  private keys(name: string): string[] {
    const keys = this.required(name)
      .split(/[\s,]+/)
      .filter(Boolean);
    if (keys.length === 0 || keys.some((key) => key.length < KEY_LENGTH_MIN)) {
      const advice = 'Make one with: openssl rand -hex 32';
      throw new Error(`Each key in ${name} needs ${KEY_LENGTH_MIN} characters or more. ${advice}`);
    }
    return keys;
  }
}
