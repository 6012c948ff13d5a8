import { expect, it } from '@jest/globals';
import { makeSnapshot, showMoney } from '#config';
import { chargeFor, costAtMost, priceOfCall } from './pricing.ts';

const { prices } = makeSnapshot({
  platform: {
    prices: {
      calls: { '*': '1', 'mcp_*': '2', 'mcp_crm__*': '3', mcp_crm__ping: '0' },
      sandbox: { cpu_second: '0.000000000001' },
      providers: {
        openai: {
          million_input_tokens: '2.5',
          million_output_tokens: '10',
          models: { large: { million_output_tokens: '60' } },
        },
      },
    },
  },
}).platform;

it.each([
  ['constructor', '1'],
  ['mcp_wiki__find', '2'],
  ['mcp_crm__find', '3'],
  ['mcp_crm__ping', '0'],
])('prices %s by its closest entry', (tool, price) =>
  expect(showMoney(priceOfCall(prices, tool))).toBe(price),
);

const tokens = { input_tokens: 1_000, output_tokens: 100 };

it.each([
  [{ units: { cpu_ms: 1, wall_ms: 5 } }, '0.000000000000001'],
  [{ units: tokens, provider: 'openai', model: 'small' }, '0.0035'],
  [{ units: tokens, provider: 'openai', model: 'large' }, '0.0085'],
  [{ units: tokens, provider: 'gemini' }, '0'],
  [{ units: { input_tokens: 1e300 }, provider: 'openai' }, '2500'],
])('charges %j exactly', (reading, cost) =>
  expect(showMoney(chargeFor(prices, [reading]).cost)).toBe(cost),
);

it('reserves at the dearest model', () =>
  expect(showMoney(costAtMost(prices, tokens))).toBe('0.0085'));
