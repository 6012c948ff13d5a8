export { Batcher } from './batcher.ts';
export { Clock } from './clock.ts';
export { InFlight } from './in-flight.ts';
export { Repeater } from './repeater.ts';
export { pause, retryUntil, within } from './waiting.ts';
