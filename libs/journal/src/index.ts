export { Checkpoints } from './audit/checkpoints.ts';
export { EXPORT_FORMATS, Exporter, type ExportFormat } from './audit/exporter.ts';
export { Sealer } from './audit/sealer.ts';
export { Verifier } from './audit/verifier.ts';
export { withdrawEvents } from './call-outbox.ts';
export { CallRelay } from './call-relay.ts';
export { decide, EXPIRED, type OpeningPayload, type Ruling } from './call.decider.ts';
export { closeErasure, listErasures, openErasure } from './erasure-log.ts';
export { erasePayloads, eraseTenantTraces, type Subject } from './erasure.ts';
export { type CallStream, isoOf } from './event-row.ts';
export { EXCERPT_CHARACTERS_MAX, isExcerpt } from './excerpt.ts';
export { ActivityReader, type RangeName, RANGES } from './history/activity-reader.ts';
export { findRefusal, historyOf, listCalls } from './history/calls.ts';
export {
  countFinished,
  firstOpenings,
  type Openings,
  type StoredOpening,
} from './history/openings.ts';
export { argumentsOf, type Origin, originsOf } from './history/origins.ts';
export { OUTCOME_GROUPS } from './history/outcomes.ts';
export { Tallies } from './history/tallies.ts';
export { JournalQuota } from './journal-quota.ts';
export { type CallRecord, JournalReader } from './journal-reader.ts';
export { type Ending, JournalWriter, type Obstacle, type RateLimits } from './journal-writer.ts';
export { type CallSelection, OpenCalls, rebuildCallProjections } from './open-calls.ts';
export { OwnerLease } from './owner-lease.ts';
export { newRecordId, recordIdAt, startOfRecord, timeOfRecord } from './record-id.ts';
export { Retention } from './retention.ts';
export { journalMigrations, rebuildJournal } from './schema.ts';
export { newScriptHistory, ownerAwaiting, type ScriptHistory, ScriptLog } from './script-log.ts';
export { scriptCallIdOf, type ScriptNote } from './script-note.ts';
export { BudgetAccounts, spendingTenants } from './usage/budget-accounts.ts';
export { BudgetLedger } from './usage/budget-ledger.ts';
export { isExhausted, renewalOf, type Shortfall, type Spender } from './usage/budget.rules.ts';
export { DAY_MS } from './usage/lines.ts';
export { countUsage, eraseUsage } from './usage/usage-days.ts';
export { UsageEvents } from './usage/usage-events.ts';
export { dateOfDay, GB, type Grouping, UsageReader } from './usage/usage-reader.ts';
export { badPageToken, rangeOf, timeOf, type Window } from './window.ts';
