import type { Command } from 'commander';
import { Fault } from '#contracts';
import { wholeNumber } from '../support/options.ts';

const SPARE_ACCOUNTS_MAX = 2_000;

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
    .action(async (tenants: string[], { spareAccounts }: { spareAccounts?: number }) =>
      console.log(await renderAccounts(tenants, spareAccounts)),
    );
}

/** JSON is a form of NATS's own syntax, in which a variable stands without quotes. */
export async function renderAccounts(given: string[], spareAccounts = 0): Promise<string> {
  if (given.length === 0 && spareAccounts === 0) {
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
  return Object.entries(natsAccounts(tenants, variableOf, spareAccounts))
    .map(([name, section]) => `${name}: ${JSON.stringify(section, undefined, 2)}`)
    .join('\n')
    .replaceAll(/"(\$NATS_PASSWORD_\w+)"/g, '$1');
}
