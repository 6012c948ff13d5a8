import { expect, it } from '@jest/globals';
import { renderAccounts } from './nats-accounts.command.ts';

it('gives each tenant one login, whose password is a variable', async () => {
  const text = await renderAccounts(['big-co', 'big-co']);
  expect(text.match(/"password": .*tenant.*/g)).toEqual([
    '"password": $NATS_PASSWORD_tenant_big_co,',
  ]);
});

it.each([
  [['*'], 'must be named with letters'],
  [['a.>'], 'must be named with letters'],
  [['a-b', 'a_b'], 'would share a password'],
])('refuses the tenants %j', async (tenants, cause) => {
  await expect(renderAccounts(tenants)).rejects.toThrow(cause);
});
