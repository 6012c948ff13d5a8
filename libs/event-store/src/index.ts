export { type Column, textArray } from './database/binary-array.ts';
export { olderThan, startsWith } from './database/conditions.ts';
export {
  Database,
  type DatabaseSettings,
  type Sql,
  type Transaction,
} from './database/database.ts';
export { migrate, type Migration, migrationStatus, type Schema } from './database/migrate.ts';
export {
  allowCreatingRoles,
  type DatabaseLogin,
  giveSchemas,
  mayCreateRoles,
  serviceLogin,
  withLogin,
} from './database/roles.ts';
export { saveRow } from './database/save-row.ts';
export { SerialTransactions } from './database/serial-transactions.ts';
export { deleteTenantRows } from './database/tenant-rows.ts';
export { Cipher } from './cipher.ts';
export type { Decider, DomainEvent, Projection, Recorded, Stream } from './decider.ts';
export { EventStore } from './event-store.ts';
export type { CloudEvent, EventRow } from './jetstream/cloud-event.ts';
export {
  EventConsumer,
  forgetHandledEvents,
  pruneHandledEvents,
} from './jetstream/event-consumer.ts';
export { type Entry, isId, Ledger, type Place } from './ledger.ts';
export {
  type Commit,
  COMMIT_COLUMNS,
  COMMITS_PER_ROUND_MAX,
  Outbox,
  type Taken,
} from './jetstream/outbox.ts';
export { purgeOrOwe } from './jetstream/purges.ts';
export { Relay } from './jetstream/relay.ts';
export { outboxTablesSql } from './tables.ts';
