export { type Availability, availability } from './availability.ts';
export { decide } from './decide.ts';
export type { Call, Decision, Verdict } from './decision.ts';
export { matchesAny } from './entries.ts';
