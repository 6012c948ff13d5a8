// One file, so that the three-minute call runs beside everything else.
import { afterAll, beforeAll, expect, it } from '@jest/globals';
import { type Accounts, describeAccounts, startAccounts } from './testing/accounts.suite.ts';
import { describeCompose } from './testing/compose.suite.ts';
import { buildImages, type Images } from './testing/images.ts';
import { describeNetworkPolicies } from './testing/network.suite.ts';
import { describeOwnServers } from './testing/own-servers.suite.ts';
import { Cleanup } from './testing/programs.ts';
import { describeValues } from './testing/values.suite.ts';

const WAIT_MS_MAX = 600_000;

const [accountsCleanup, imagesCleanup] = [new Cleanup(), new Cleanup()];
let accounts: Accounts;
let images: Promise<Images>;

beforeAll(async () => {
  images = buildImages(imagesCleanup);
  // The suites that wait for the images report the failure.
  images.catch(() => undefined);
  accounts = await startAccounts(accountsCleanup);
}, WAIT_MS_MAX);

afterAll(async () => {
  await accountsCleanup.run();
  await images.catch(() => undefined);
  await imagesCleanup.run();
}, WAIT_MS_MAX);

describeAccounts(() => accounts);
describeValues();
describeNetworkPolicies();
describeOwnServers();
describeCompose(() => images);

it(
  'answers a three-minute call across NATS accounts',
  async () => {
    expect(await accounts.longCall).toMatchObject({
      state: 'finished',
      for_llm: expect.stringMatching(/^awake/),
    });
  },
  WAIT_MS_MAX,
);
