export { Batcher } from './batcher.ts';
export { cacheBytes, CACHES } from './cache-sizes.ts';
export { Clock, planeTime } from './clock.ts';
export { InFlight } from './in-flight.ts';
export { KeyedQueue } from './keyed-queue.ts';
export { Pacer } from './pacer.ts';
export { Repeater } from './repeater.ts';
export { jsonBytes, TenantCache } from './tenant-cache.ts';
export { asFinal, isFinal, pause, retryUntil, within } from './waiting.ts';
