import type { Evidence } from '../evidence.ts';

export function* everyEventPublished({ events, published }: Evidence) {
  for (const { stream_id, version, tenant, type, data } of events) {
    const id = `${tenant} ${stream_id.replace(`${type.split('.')[0]}/${tenant}/`, '')} ${version}`;
    if (JSON.stringify(published.get(`toolplane.${type} ${id}`)) !== JSON.stringify(data))
      yield `JetStream lacks ${type} ${id}`;
  }
}

export function* projectionsRebuild({ projections: { live, rebuilt } }: Evidence) {
  const [wasLive, isRebuilt] = [new Set(live), new Set(rebuilt)];
  for (const row of live) if (!isRebuilt.has(row)) yield `only live: ${row}`;
  for (const row of rebuilt) if (!wasLive.has(row)) yield `only rebuilt: ${row}`;
}
