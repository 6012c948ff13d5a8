import { noEffectTwice, outcomesAreTrue, scriptsAreCarriedOn } from './checks/effects.check.ts';
import { noLimitExceeded } from './checks/limits.check.ts';
import { noOutcomeLost, oneOutcomeEach } from './checks/outcomes.check.ts';
import { lossesAreTold } from './checks/sandboxes.check.ts';
import { everyEventPublished, projectionsRebuild } from './checks/storage.check.ts';
import { noBudgetPassed, usageEqualsJournal } from './checks/usage.check.ts';

/** Each check reads the evidence, and gives a line for each breach of its promise. */
export const CHECKS = {
  'no side effect happens twice': noEffectTwice,
  'an outcome tells the truth about its effect': outcomesAreTrue,
  'a script is carried on, and told the truth': scriptsAreCarriedOn,
  'no acknowledged outcome is lost': noOutcomeLost,
  'everything accepted has one outcome': oneOutcomeEach,
  'no limit is exceeded': noLimitExceeded,
  'no budget is passed': noBudgetPassed,
  'usage equals the journal': usageEqualsJournal,
  'a lost process is gone, and its agent is told': lossesAreTold,
  'every event reaches JetStream': everyEventPublished,
  'rebuilt projections equal the live ones': projectionsRebuild,
};

export type Promised = keyof typeof CHECKS;
