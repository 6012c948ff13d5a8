// Generated from proto/toolplane/internal/v1/metering.proto.
import { operation, type Shape } from '#wire';
import { type Units, unitsShape } from './events-usage.ts';

/** What a tool has used, and of which provider if any. */
export interface MeterReading {
  units: Units;
  provider?: string;
  model?: string;
}
export const meterReadingShape: Shape<MeterReading> = {
  name: 'MeterReading',
  fields: [
    ['units', () => unitsShape],
    ['provider', 'string', 'optional'],
    ['model', 'string', 'optional'],
  ],
};

export interface ReadingsReceipt {
  /** Why the process that used them may not go on, to follow "because". */
  stop_cause?: string;
}
export const readingsReceiptShape: Shape<ReadingsReceipt> = {
  name: 'ReadingsReceipt',
  fields: [
    ['stop_cause', 'string', 'optional'],
  ],
};

export interface LateReadings {
  /** Readings with one id count once. */
  id: string;
  tenant: string;
  agent_id: string;
  user_id: string;
  tool: string;
  /** Of the call that began the work, if one did. */
  record_id: string;
  readings: MeterReading[];
}
export const lateReadingsShape: Shape<LateReadings> = {
  name: 'LateReadings',
  fields: [
    ['id', 'string'],
    ['tenant', 'string'],
    ['agent_id', 'string'],
    ['user_id', 'string'],
    ['tool', 'string'],
    ['record_id', 'string'],
    ['readings', () => meterReadingShape, 'list'],
  ],
};

export const Metering = {
  /** Records what was used outside any call's outcome. It may be sent again. */
  record: operation({
    subject: 'toolplane.internal.v1.metering.record',
    summary: "Records what was used outside any call's outcome. It may be sent again.",
    owner: "tool-gateway",
    reach: 'internal',
    nats: {"callers":["secure-cli-exec","media-workers"]},
    request: lateReadingsShape,
    reply: readingsReceiptShape,
    routes: [],
  }),
};
