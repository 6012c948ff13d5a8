import { SPARE_ACCOUNTS_DEFAULT } from '#bus';
import { ensurePrograms, type LocalNats, startNats, startPostgres } from '#local-servers';
import { ServerKeeper } from './server-keeper.ts';
import type { UpOptions } from './up-options.ts';

const NATS_PORT = 4222;

export interface BackingServers {
  databaseUrl: string;
  nats: Pick<LocalNats, 'url' | 'service' | 'client' | 'spareAccounts' | 'admit'>;
  /** What is wrong with them, beyond what each service sees for itself. */
  problems: () => Promise<string[]>;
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
  const port = { port: natsPort ?? NATS_PORT, anyPortIfBusy: natsPort === undefined };
  const nats = natsUrl
    ? undefined
    : await startNats({ folder, secret, say, spareAccounts: SPARE_ACCOUNTS_DEFAULT, ...port });
  if (nats) onStop(() => nats.stop());
  const postgres = databaseUrl ? undefined : await startPostgres({ folder, say });
  if (postgres) onStop(() => postgres.stop());
  const keeper = new ServerKeeper(folder, { nats, postgres });
  keeper.start();
  onStop(() => keeper.stop());
  return {
    nats: nats ?? outsideNats(natsUrl ?? ''),
    databaseUrl: postgres?.url ?? databaseUrl ?? '',
    problems: () => keeper.problems(),
  };
}

function outsideNats(text: string): BackingServers['nats'] {
  const url = new URL(text.includes('://') ? text : `nats://${text}`);
  const login = {
    user: decodeURIComponent(url.username),
    password: decodeURIComponent(url.password),
  };
  const admit: LocalNats['admit'] = () => Promise.resolve(new Map());
  return {
    url: `${url.protocol}//${url.host}`,
    service: login,
    client: login,
    spareAccounts: 0,
    admit,
  };
}
