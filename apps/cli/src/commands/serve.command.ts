import { Argument, type Command } from 'commander';
import { SERVICES } from '../services.ts';

async function serve(name: keyof typeof SERVICES): Promise<void> {
  const { observeProcess, stopRequested } = await import('../support/process-life.ts');
  const { ServiceSettings, startService } = await import('#service');
  const { log } = await import('#telemetry');
  const { Responder } = await import('#bus');
  const telemetry = await observeProcess(name);
  const service = await startService(await SERVICES[name](), new ServiceSettings(process.env));
  const stopping = stopRequested();
  const replica = service.get(Responder).id;
  log.info({ service: name, replica, http_url: service.httpUrl }, 'Ready');
  await stopping;
  log.info({ service: name }, 'Draining');
  await service.stop();
  await telemetry.stop();
  process.exit(0);
}

export function registerServe(program: Command): void {
  program
    .command('serve')
    .description('run one service, configured by environment')
    .addArgument(new Argument('<service>').choices(Object.keys(SERVICES)))
    .action(serve);
}
