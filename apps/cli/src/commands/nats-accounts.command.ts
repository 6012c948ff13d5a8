import type { Command } from 'commander';
import { Fault } from '#contracts';

const variableOf = (user: string): string => `$NATS_PASSWORD_${user.replaceAll('-', '_')}`;

export function registerNatsAccounts(program: Command): void {
  program
    .command('nats-accounts')
    .description('print the accounts for a NATS server of your own')
    .argument('<tenants...>', 'the tenants whose agent loops use NATS')
    .action(async (tenants: string[]) => console.log(await renderAccounts(tenants)));
}

/** JSON is a form of NATS's own syntax, in which a variable stands without quotes. */
export async function renderAccounts(given: string[]): Promise<string> {
  const { natsAccounts } = await import('#bus');
  const tenants = [...new Set(given)];
  for (const tenant of tenants) {
    const twin = tenants.find((one) => one !== tenant && variableOf(one) === variableOf(tenant));
    if (twin) {
      throw new Fault('bad_request', `The tenants ${tenant} and ${twin} would share a password.`);
    }
  }
  const accounts = JSON.stringify(natsAccounts(tenants, variableOf), undefined, 2);
  return `accounts: ${accounts.replaceAll(/"(\$NATS_PASSWORD_\w+)"/g, '$1')}`;
}
