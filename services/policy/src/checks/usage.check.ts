import { platformSchema, type Prices, type Problem, suggest } from '#config';
import { fits } from '#policy-engine';
import type { Proposal } from './check.ts';

const isPriceless = ({ calls, sandbox, storage, providers }: Prices): boolean =>
  [calls ?? {}, sandbox, storage, providers].every((each) => Object.keys(each).length === 0);

export function* checkUsage(proposal: Proposal): Generator<Problem> {
  const { snapshot, document, isPlatform, builtinTools } = proposal;
  const prices = isPlatform
    ? platformSchema.shape.prices.parse(document.prices)
    : snapshot.platform.prices;
  if (snapshot.config.budgets.length > 0 && isPriceless(prices)) {
    const message = 'holds nothing back, since the platform has no prices';
    yield { path: ['budgets'], message, warning: true };
  }
  if (!isPlatform || typeof prices.calls !== 'object') return;
  const names = builtinTools.map(({ name }) => name);
  for (const entry of Object.keys(prices.calls)) {
    const path = ['prices', 'calls', entry];
    if (entry === 'default' || /[\s,:]/.test(entry)) {
      yield { path, message: 'must be one tool, or a pattern such as "mcp_crm__*" or "*"' };
    } else if (!entry.startsWith('mcp_') && !names.some((name) => fits(entry, name))) {
      const message = `names no built-in tool, so it prices only custom ones. ${suggest(entry, names)}`;
      yield { path, message, warning: true };
    }
  }
}
