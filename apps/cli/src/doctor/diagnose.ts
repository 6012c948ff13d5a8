import { Bus } from '#bus';
import { type DiagnosisReport, type Finding, isFault, messageOf } from '#contracts';
import { Database } from '#event-store';
import {
  checkPostgres,
  found,
  mergeFindings,
  postgresFailure,
  ServiceSettings,
  surveyServices,
} from '#service';
import { loadSchemas } from '../services.ts';
import { Api, type ClientOptions } from '../support/api.ts';

const PROBE_MS_MAX = 5_000;
const REPORT_MS_MAX = 30_000;

/** In a service's environment it goes straight to the servers, and so works while all else is down. */
export async function diagnose(options: ClientOptions): Promise<Finding[]> {
  const { env } = process;
  const isClient = options.data !== undefined || env.TOOLPLANE_URL;
  if (isClient || !(env.TOOLPLANE_NATS_URL || env.TOOLPLANE_DATABASE_URL)) {
    return throughGateway(options);
  }
  const settings = new ServiceSettings(env);
  const findings = await Promise.all([throughNats(settings), throughPostgres(settings)]);
  return mergeFindings(findings.flat());
}

async function throughGateway(options: ClientOptions): Promise<Finding[]> {
  const inside = 'Run "toolplane doctor" in the gateway\'s container to look further.';
  let api: Api;
  try {
    api = await Api.connect(options);
  } catch (error) {
    return [found.failed('connections', 'There is nothing to check.', messageOf(error))];
  }
  try {
    const signal = AbortSignal.timeout(REPORT_MS_MAX);
    const response = await api.fetch('/v1/admin/diagnosis', { signal });
    const { findings } = (await response.json()) as DiagnosisReport;
    return [found.ok('connections', `The gateway answers at ${api.url}.`), ...findings];
  } catch (error) {
    const isRefused = isFault(error, 'denied', 'unauthenticated');
    const advice = isRefused
      ? 'Set TOOLPLANE_KEY to a master key.'
      : `Check the address, and that Toolplane runs. ${inside}`;
    const problems = await readinessProblems(api.url);
    return [
      found.failed('connections', messageOf(error), advice),
      ...problems.map((problem) =>
        found.failed('connections', `The gateway is not ready: ${problem}.`, inside),
      ),
    ];
  }
}

async function readinessProblems(url: string): Promise<string[]> {
  const signal = AbortSignal.timeout(PROBE_MS_MAX);
  const response = await fetch(`${url}/readyz`, { signal }).catch(() => undefined);
  return response?.status === 503 ? (await response.text()).trim().split('\n') : [];
}

async function throughNats(settings: ServiceSettings): Promise<Finding[]> {
  let bus: Bus;
  try {
    // Replies reach only the inbox of the user's own service, and only the gateway may ask.
    bus = await Bus.connect('tool-gateway', settings.nats);
  } catch (error) {
    const advice = 'Check that it runs, and TOOLPLANE_NATS_URL with its credentials and TLS files.';
    return [found.failed('connections', `NATS cannot be used: ${messageOf(error)}`, advice)];
  }
  return surveyServices(bus).finally(() => bus.close());
}

async function throughPostgres(settings: ServiceSettings): Promise<Finding[]> {
  const schemas = await loadSchemas();
  let database: Database;
  try {
    database = await Database.open(settings.database);
  } catch (error) {
    return [postgresFailure(error)];
  }
  return checkPostgres(database, schemas).finally(() => database.close());
}
