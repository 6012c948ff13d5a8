import fs from 'node:fs/promises';
import type { Command } from 'commander';
import type { AccountsOptions } from '#bus';
import { Fault } from '#contracts';
import { wholeNumber } from '../support/options.ts';

const SPARE_ACCOUNTS_MAX = 2_000;
const ISSUER = 'NATS_CALLOUT_ISSUER';

const variableOf = (user: string): string => `$NATS_PASSWORD_${user.replaceAll('-', '_')}`;

export function registerNatsAccounts(program: Command): void {
  program
    .command('nats-accounts')
    .description('print the accounts for a NATS server of your own')
    .argument('[tenants...]', 'the tenants that get an account and a password')
    .option(
      '--spare-accounts <count>',
      'let clients log in with their keys, in so many accounts; needs NATS 2.10',
      wholeNumber(SPARE_ACCOUNTS_MAX),
    )
    .option('--upgrading', "also let the last release's services fetch secrets, as they did")
    .action(async (tenants: string[], options: AccountsOptions) =>
      console.log(await renderAccounts(tenants, options)),
    );

  program
    .command('nats-issuer')
    .description(`print ${ISSUER}, which follows from the gateway's TOOLPLANE_NATS_PASSWORD`)
    .option('--output <file>', "write it to a file, which NATS's configuration can include")
    .action(async ({ output }: { output?: string }) => {
      const { CalloutIssuer } = await import('#bus');
      const line = `${ISSUER}=${new CalloutIssuer(process.env.TOOLPLANE_NATS_PASSWORD).name}`;
      if (output) await fs.writeFile(output, `${line}\n`);
      else console.log(line);
    });
}

/** JSON is a form of NATS's own syntax, in which a variable stands without quotes. */
export async function renderAccounts(
  given: string[],
  options: AccountsOptions = {},
): Promise<string> {
  if (given.length === 0 && !options.spareAccounts) {
    throw new Fault('bad_request', 'Name some tenants, or give --spare-accounts.');
  }
  const { natsAccounts } = await import('#bus');
  const tenants = [...new Set(given)];
  for (const tenant of tenants) {
    const twin = tenants.find((one) => one !== tenant && variableOf(one) === variableOf(tenant));
    if (twin) {
      throw new Fault('bad_request', `The tenants ${tenant} and ${twin} would share a password.`);
    }
  }
  return Object.entries(natsAccounts(tenants, variableOf, { ...options, issuer: `$${ISSUER}` }))
    .map(([name, section]) => `${name}: ${JSON.stringify(section, undefined, 2)}`)
    .join('\n')
    .replaceAll(/"(\$NATS_\w+)"/g, '$1');
}
