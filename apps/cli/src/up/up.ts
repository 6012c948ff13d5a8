import { mkdir, realpath } from 'node:fs/promises';
import { delimiter, join, resolve } from 'node:path';
import { Bus } from '#bus';
import { type ConfigSource, readConfigSource } from '#config';
import { ConfigCache } from '#config-cache';
import { type ChangeReport, messageOf, type ServiceName } from '#contracts';
import { isPortFree, lockFolder } from '#local-servers';
import { type RunningService, ServiceSettings, startService } from '#service';
import { deriveKeys, dropStoredHostFlag, prepareInstallation } from '#services/policy';
import { SandboxInspector } from '#services/secure-cli-exec';
import { KeyLogins } from '#services/tool-gateway';
import { log } from '#telemetry';
import { loadServices } from '../services.ts';
import { connectionPath, removeConnection } from '../support/connection-file.ts';
import { observeProcess, stopRequested } from '../support/process-life.ts';
import { type BackingServers, startBackingServers } from './backing-servers.ts';
import { printBanner } from './banner.ts';
import { ConnectionKeeper } from './connection-keeper.ts';
import { derive, localSecret, secretPath } from './local-secret.ts';
import type { UpOptions } from './up-options.ts';

const HTTP_PORT = 8080;
const DRAIN_MS = 5_000;
const CONNECT_PATIENCE_MS = 3_000;

type OnStop = (step: () => unknown) => void;

export async function up(options: UpOptions): Promise<void> {
  if (!process.env.TOOLPLANE_LOG_LEVEL) log.level = 'warn';
  const source = options.config === undefined ? undefined : await readConfigSource(options.config);
  const stopping = stopRequested();
  const undo: (() => unknown)[] = [];
  try {
    await start(options, source, (step) => undo.push(step));
    await stopping;
  } catch (error) {
    console.error(`toolplane: ${messageOf(error)}`);
    process.exitCode = 1;
  }
  for (const step of undo.reverse()) await step();
  process.exit();
}

async function start(
  options: UpOptions,
  source: ConfigSource | undefined,
  onStop: OnStop,
): Promise<void> {
  const lock = await lockFolder(resolve(options.data));
  onStop(() => lock.release());
  const folder = await realpath(options.data);
  await removeConnection(folder);
  const secret = await localSecret(folder);
  const loading = loadServices();
  const servers = await startBackingServers(folder, secret, options, onStop);
  const telemetry = await observeProcess('toolplane');
  onStop(() => telemetry.stop());

  const settings = await settingsOf(folder, secret, servers, options);
  const services = new Map<ServiceName, RunningService>();
  for (const definition of await loading) {
    const service = await startService(definition, settings, {
      probes: false,
      patienceMs: CONNECT_PATIENCE_MS,
      moreProblems: servers.problems,
    });
    services.set(definition.name, service);
    onStop(() => service.stop());
  }
  const gateway = services.get('tool-gateway') as RunningService;
  const exec = services.get('secure-cli-exec') as RunningService;
  // Background processes end once calls have, and while the gateway can record what they used.
  onStop(() => gateway.drain().then(() => exec.stop()));
  const [bus, config] = [gateway.get(Bus), gateway.get(ConfigCache)];
  if (await dropStoredHostFlag(bus)) {
    console.error('An earlier start had stored its --sandbox host. That is undone.');
  }
  const isFirstTry = !source && (await config.tenants()).length === 0;
  const { report } = await prepareInstallation(bus, { source, secret });
  if (report) printReport(report);
  await config.confirm();

  const keeper = new ConnectionKeeper(folder, servers.nats, () => deriveKeys(bus, secret), {
    http_url: gateway.httpUrl ?? '',
    master_key: settings.masterKeys[0] ?? '',
    workspace_root: settings.workspaceRoot,
  });
  gateway.get(KeyLogins).keyOfLogin = (user, password) => keeper.keyOf(user, password);
  const connection = await keeper.start();
  config.onChange(() => keeper.wake());
  onStop(() => keeper.stop());
  // A call would stay in the journal, which is harmless only in a tenant made for trying out.
  const sample = isFirstTry ? 'call' : 'check';
  await printBanner(folder, connection, config, options.sample ? sample : undefined);
  const findings = await exec.get(SandboxInspector).inspect();
  for (const { message } of findings.filter(({ isUnusable }) => isUnusable)) {
    console.error(`${message} You can choose another with --sandbox.`);
  }
}

async function settingsOf(
  folder: string,
  secret: string,
  servers: BackingServers,
  { httpPort, databaseUrl, config, sandbox }: UpOptions,
): Promise<ServiceSettings> {
  const workspaceRoot = join(folder, 'workspaces');
  await mkdir(workspaceRoot, { recursive: true, mode: 0o700 });
  // Nothing in the environment may point a local installation at someone's real servers.
  const inherited = Object.entries(process.env).filter(
    ([name]) => !/^TOOLPLANE_(NATS|DATABASE|HTTP)_/.test(name),
  );
  const serverFolders = ['nats', 'postgres'].map((name) => join(folder, name));
  const secretFiles = resolve(
    process.env.TOOLPLANE_SECRET_FILES_DIR || join(folder, 'secret-files'),
  );
  const extraKeys = process.env.TOOLPLANE_ENCRYPTION_KEYS ?? '';
  return new ServiceSettings({
    TOOLPLANE_DRAIN_MS: String(DRAIN_MS),
    ...Object.fromEntries(inherited),
    TOOLPLANE_NATS_URL: servers.nats.url,
    TOOLPLANE_NATS_USER: servers.nats.service.user,
    TOOLPLANE_NATS_PASSWORD: servers.nats.service.password,
    TOOLPLANE_NATS_SPARE_ACCOUNTS: String(servers.nats.spareAccounts),
    TOOLPLANE_DATABASE_URL: servers.databaseUrl,
    TOOLPLANE_DATABASE_FOLDER: databaseUrl === undefined ? folder : undefined,
    TOOLPLANE_HTTP_PORT: String(httpPort ?? ((await isPortFree(HTTP_PORT)) ? HTTP_PORT : 0)),
    TOOLPLANE_UP_SANDBOX: sandbox,
    TOOLPLANE_WORKSPACE_ROOT: workspaceRoot,
    TOOLPLANE_PRIVATE_PATHS: [folder, ...(config ? [resolve(config)] : [])].join(delimiter),
    TOOLPLANE_SECRET_FILES_DIR: secretFiles,
    TOOLPLANE_SECRET_PATHS: [
      secretPath(folder),
      connectionPath(folder),
      secretFiles,
      ...serverFolders,
    ].join(delimiter),
    TOOLPLANE_MASTER_KEYS: derive(secret, 'master key'),
    TOOLPLANE_ENCRYPTION_KEYS: `${extraKeys},${derive(secret, 'encryption key')}`,
  });
}

function printReport({ warnings, kept }: ChangeReport): void {
  for (const warning of warnings) console.error(`Warning: ${warning}`);
  if (kept.length > 0)
    console.error(`Kept, though the file does not name them: ${kept.join(', ')}`);
}
