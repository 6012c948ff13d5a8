import type { Finding } from '#contracts';

export type Check =
  | 'connections'
  | 'versions'
  | 'migrations'
  | 'clocks'
  | 'sandbox'
  | 'volume'
  | 'providers';

const inState =
  (state: string) =>
  (check: Check, message: string, advice = ''): Finding => ({
    check,
    state,
    message,
    advice,
    services: [],
  });

type Make = ReturnType<typeof inState>;

/** What a check of `toolplane doctor` found. All but `ok` come with advice. */
export const found: Record<'ok' | 'warning' | 'failed', Make> = {
  ok: inState('ok'),
  warning: inState('warning'),
  failed: inState('failed'),
};

/** A part of a service that knows of more to check than what every service stands on. */
export interface Diagnostician {
  diagnose(): Promise<Finding[]>;
}
