import type { Bus } from '#bus';
import { type Database, Relay } from '#event-store';
import type { ServiceSettings } from '#service';

const GATHER_MS = 50;

/** Publishes the journal's events. */
export class CallRelay extends Relay {
  constructor(database: Database, bus: Bus, settings: ServiceSettings) {
    const table = { name: 'gateway.call_events', streamTypes: ['call'], gatherMs: GATHER_MS };
    super(database, bus, table, settings.natsReplicas);
  }
}
