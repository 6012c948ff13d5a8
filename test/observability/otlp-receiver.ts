import { FakeProvider } from '../../services/media-workers/src/testing/fake-provider.ts';

const valuesOf = (attributes) =>
  Object.fromEntries(attributes.map(({ key, value }) => [key, Object.values(value)[0]]));

/** Takes OTLP over HTTP, in its JSON encoding. */
export async function startReceiver() {
  const server = await FakeProvider.start();
  for (const signal of ['traces', 'metrics', 'logs']) server.on(`POST /v1/${signal}`, { json: {} });
  const bodies = (signal: string) =>
    server.seen.filter(({ line }) => line.endsWith(signal)).map(({ json }) => json);
  const spans = () =>
    bodies('traces')
      .flatMap(({ resourceSpans }) => resourceSpans)
      .flatMap(({ resource, scopeSpans }) =>
        scopeSpans
          .flatMap((scope) => scope.spans)
          .map((span) => ({ ...span, service: valuesOf(resource.attributes)['service.name'] })),
      );
  const env = {
    OTEL_EXPORTER_OTLP_ENDPOINT: server.url,
    OTEL_EXPORTER_OTLP_PROTOCOL: 'http/json',
    OTEL_BSP_SCHEDULE_DELAY: '200',
  };
  return { env, bodies, spans, stop: () => server.stop() };
}
