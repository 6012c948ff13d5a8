import type { Bus } from '#bus';
import { type Database, type EventTable, Relay } from '#event-store';
import type { ServiceSettings } from '#service';
import type { Sealer } from './audit/sealer.ts';

const GATHER_MS = 25;

/** Publishes the journal's events, and seals them into their tenant's audit chain. */
export class CallRelay extends Relay {
  constructor(database: Database, bus: Bus, settings: ServiceSettings, sealer: Sealer) {
    const table: EventTable = {
      name: 'gateway.call_events',
      streamTypes: ['call'],
      gatherMs: GATHER_MS,
      onRelayed: (tx, rows) => sealer.seal(tx, rows),
    };
    super(database, bus, table, settings.natsReplicas);
  }
}
