import { ensurePrograms, type LocalNats, startNats, startPostgres } from '#local-servers';
import type { UpOptions } from './up.options.ts';

const NATS_PORT = 4222;

export interface BackingServers {
  databaseUrl: string;
  nats: Pick<LocalNats, 'url' | 'service' | 'client' | 'admit'>;
  /** Resolves if a private server ends unasked. */
  crashed: Promise<Error>;
}

const say = (text: string): void => console.error(text);

/** Starts the private servers, apart from those that a flag replaces. */
export async function startBackingServers(
  folder: string,
  secret: string,
  { natsUrl, databaseUrl, natsPort }: UpOptions,
  onStop: (stop: () => Promise<void>) => void,
): Promise<BackingServers> {
  await ensurePrograms(
    [...(natsUrl ? [] : ['nats' as const]), ...(databaseUrl ? [] : ['postgres' as const])],
    { say },
  );
  const crashes: Promise<Error>[] = [];
  const own = <Server extends { crashed: Promise<Error>; stop(): Promise<void> }>(
    server: Server,
  ): Server => {
    crashes.push(server.crashed);
    onStop(() => server.stop());
    return server;
  };
  const port = { port: natsPort ?? NATS_PORT, anyPortIfBusy: natsPort === undefined };
  const nats = natsUrl
    ? outsideNats(natsUrl)
    : own(await startNats({ folder, secret, say, ...port }));
  return {
    nats,
    databaseUrl: databaseUrl ?? own(await startPostgres({ folder, say })).url,
    crashed: Promise.race(crashes),
  };
}

function outsideNats(text: string): BackingServers['nats'] {
  const url = new URL(text.includes('://') ? text : `nats://${text}`);
  const login = {
    user: decodeURIComponent(url.username),
    password: decodeURIComponent(url.password),
  };
  const admit: LocalNats['admit'] = () => Promise.resolve(new Map());
  return { url: `${url.protocol}//${url.host}`, service: login, client: login, admit };
}
