import { isDeepStrictEqual } from 'node:util';
import { Repeater } from '#concurrency';
import { hashKey } from '#config';
import { replaceFile } from '#local-servers';
import {
  type ConnectionFile,
  connectionPath,
  removeConnection,
} from '../support/connection-file.ts';
import type { BackingServers } from './backing-servers.ts';

const CHECK_MS = 5_000;

type Tenants = ConnectionFile['tenants'];

/** Keeps `connection.json` and the NATS accounts in step with the tenants, as they come and go. */
export class ConnectionKeeper {
  private readonly follower = new Repeater('Updating connection.json', CHECK_MS, () =>
    this.follow(),
  );
  private changes = 0;
  private changesFollowed = 0;
  private written?: Tenants;
  private logins: Tenants[string][] = [];

  constructor(
    private readonly folder: string,
    private readonly nats: BackingServers['nats'],
    private readonly deriveKeys: () => Promise<Tenants>,
    private readonly rest: Pick<ConnectionFile, 'http_url' | 'master_key' | 'workspace_root'>,
  ) {}

  async start(): Promise<ConnectionFile> {
    const connection = await this.write(await this.deriveKeys());
    this.follower.start();
    return connection;
  }

  wake(): void {
    this.changes += 1;
    this.follower.wake();
  }

  /** The key of the tenant whose NATS login this is. */
  keyOf(user: string, password: string): string | undefined {
    const login = this.logins.find(({ nats_user }) => nats_user === user);
    const isRight = login?.nats_password && hashKey(login.nats_password) === hashKey(password);
    return isRight ? login.api_key : undefined;
  }

  async stop(): Promise<void> {
    await this.follower.stop();
    await removeConnection(this.folder);
  }

  private async follow(): Promise<void> {
    const { changes } = this;
    if (changes === this.changesFollowed) return;
    const keys = await this.deriveKeys();
    if (!isDeepStrictEqual(keys, this.written)) await this.write(keys);
    this.changesFollowed = changes;
  }

  /** The accounts come first, so that every login in the file works. */
  private async write(keys: Tenants): Promise<ConnectionFile> {
    const { nats } = this;
    const entries = Object.entries(keys);
    const logins = await nats.admit(
      entries.map(([name, { api_key }]) => ({ name, seed: api_key })),
    );
    const tenants = entries.map(([name, own]) => {
      const login = logins.get(name);
      return [name, { ...own, nats_user: login?.user, nats_password: login?.password }] as const;
    });
    this.logins = tenants.map(([, login]) => login);
    const connection = {
      nats_url: nats.url,
      nats_user: nats.client.user,
      nats_password: nats.client.password,
      ...this.rest,
      tenants: Object.fromEntries(tenants),
    };
    await replaceFile(connectionPath(this.folder), `${JSON.stringify(connection, null, 2)}\n`);
    this.written = keys;
    return connection;
  }
}
