import { type Command, Option } from 'commander';
import { DATA_FOLDER } from '../support/connection-file.ts';
import { wholeNumber } from '../support/options.ts';
import type { UpOptions } from '../up/up-options.ts';

const port = wholeNumber(65_535);

export function registerUp(program: Command): void {
  program
    .command('up')
    .description('run everything in one process, with a private NATS server and Postgres')
    .option('--data <folder>', 'where to keep everything', DATA_FOLDER)
    .option('--config <path>', 'a configuration file or folder, whose changes are applied')
    .addOption(
      new Option('--sandbox <backend>', 'where commands run, for this start only').choices([
        'landlock',
        'docker',
        'host',
      ]),
    )
    .option('--http-port <port>', '0 picks a free one (default: 8080 if it is free)', port)
    .option('--nats-port <port>', '0 picks a free one (default: 4222 if it is free)', port)
    .option('--nats-url <url>', 'use this NATS server')
    .option('--database-url <url>', 'use this Postgres database')
    .option('--sample', 'show a sample: a call on a first start with no file, else a policy check')
    .action(async (options: UpOptions) => (await import('../up/up.ts')).up(options));
}
