/** The columns that every table of events has, apart from the payload. */
export interface EventRow {
  stream_id: string;
  version: number;
  tenant: string;
  /** `<stream type>.<event>`. */
  type: string;
  /** In ISO form, to the millisecond. */
  at: string;
  data: string;
  traceparent: string | null;
  person: string | null;
  digest: string | null;
}

export interface CloudEvent<Data = unknown> {
  specversion: '1.0';
  id: string;
  source: string;
  /** `toolplane.<stream type>.<event>`. */
  type: string;
  /** The stream's id. */
  subject: string;
  time: string;
  datacontenttype: 'application/json';
  tenant: string;
  /** The event's place in its stream, from 1. */
  streamversion: number;
  payloaddigest?: string;
  traceparent?: string;
  data: Data;
}

export const eventIdOf = (row: EventRow): string => `${encodeURI(row.stream_id)}/${row.version}`;

export const subjectOf = (row: EventRow): string => `toolplane.events.${row.tenant}.${row.type}`;

export const jetStreamNameOf = (streamType: string): string =>
  `TOOLPLANE_${streamType.toUpperCase()}`;

/** The data is JSON already, and goes in as it is. */
export function toCloudEvent(row: EventRow, id: string, source: string): string {
  const envelope: Omit<CloudEvent, 'data'> = {
    specversion: '1.0',
    id,
    source,
    type: `toolplane.${row.type}`,
    subject: row.stream_id.replace(/^[^/]*\/[^/]*\//, ''),
    time: row.at,
    datacontenttype: 'application/json',
    tenant: row.tenant,
    streamversion: row.version,
    payloaddigest: row.digest ?? undefined,
    traceparent: row.traceparent ?? undefined,
  };
  return `${JSON.stringify(envelope).slice(0, -1)},"data":${row.data}}`;
}
