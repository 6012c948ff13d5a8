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

/** A stream named under its tenant starts over when the tenant is made again, so time tells them apart. */
export const eventIdOf = ({ stream_id, version, at }: EventRow): string =>
  stream_id.includes('/')
    ? `${encodeURI(stream_id)}/${version}/${Date.parse(at)}`
    : `${stream_id}/${version}`;

export const subjectOf = (row: EventRow): string => `toolplane.events.${row.tenant}.${row.type}`;

export const jetStreamNameOf = (streamType: string): string =>
  `TOOLPLANE_${streamType.toUpperCase()}`;

export const streamTypeOf = ({ type }: EventRow): string => type.slice(0, type.indexOf('.'));

/**
 * Written by hand, since it runs twice for every call. The data is JSON already, and only the
 * stream's id can hold a character that needs escaping.
 */
export function toCloudEvent(row: EventRow, id: string, service: string): string {
  const subject = row.stream_id.replace(/^[^/]*\/[^/]*\//, '');
  const digest = row.digest ? `"payloaddigest":"${row.digest}",` : '';
  const trace = row.traceparent ? `"traceparent":"${row.traceparent}",` : '';
  return (
    `{"specversion":"1.0","id":"${id}","source":"/toolplane/${service}",` +
    `"type":"toolplane.${row.type}","subject":${JSON.stringify(subject)},"time":"${row.at}",` +
    `"datacontenttype":"application/json","tenant":"${row.tenant}",` +
    `"streamversion":${row.version},${digest}${trace}"data":${row.data}}`
  );
}
