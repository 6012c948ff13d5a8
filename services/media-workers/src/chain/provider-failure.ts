import { headOf, isFault, isJsonObject, messageOf } from '#contracts';

const DETAIL_LENGTH_MAX = 300;

export type FailureKind =
  /** The key is wrong, or the account is out of credit. */
  | 'account'
  | 'rate_limited'
  | 'unavailable'
  | 'timeout'
  | 'blocked'
  | 'bad_reply'
  /** It works, but not for this request. Says nothing about the provider's health. */
  | 'rejected';

/** One provider said no. The chain goes on, whereas a Fault ends the call. */
export class ProviderFailure extends Error {
  override readonly name = 'ProviderFailure';

  constructor(
    readonly kind: FailureKind,
    message: string,
    readonly retryAfterMs?: number,
  ) {
    super(message);
  }

  get transient(): boolean {
    return this.kind === 'unavailable' || this.kind === 'rate_limited';
  }

  /** One short line. The key goes first, so that the cut cannot leave half of it. */
  describe(key: string): string {
    const forms = key === '' ? [] : [key, encodeURIComponent(key)];
    const clean = forms.reduce((text, form) => text.replaceAll(form, '[REDACTED]'), this.message);
    const line = headOf(clean, DETAIL_LENGTH_MAX).replace(/\s+/g, ' ').trim();
    if (this.retryAfterMs === undefined) return line;
    return `${line} (it asks for a wait of ${Math.ceil(this.retryAfterMs / 1000)} s)`;
  }
}

/** Turns what the egress guard or a socket threw into the provider's failure. */
export function networkFailure(error: unknown): ProviderFailure {
  if (error instanceof ProviderFailure) return error;
  if (isFault(error, 'timeout')) return new ProviderFailure('timeout', error.message);
  if (isFault(error, 'denied', 'too_large')) return new ProviderFailure('bad_reply', error.message);
  return new ProviderFailure('unavailable', messageOf(error));
}

export function kindOfStatus(status: number): FailureKind {
  if (status === 429) return 'rate_limited';
  if (status === 408 || status >= 500) return 'unavailable';
  if ([401, 402, 403, 410, 432, 433].includes(status)) return 'account';
  return status >= 400 ? 'rejected' : 'bad_reply';
}

/** `Retry-After` holds either seconds or a date. */
export function retryAfterMsOf(header: string | undefined, now = Date.now()): number | undefined {
  if (!header) return undefined;
  const waitMs = /^\d+(\.\d+)?$/.test(header) ? Number(header) * 1000 : Date.parse(header) - now;
  return Number.isNaN(waitMs) ? undefined : Math.max(0, waitMs);
}

const DETAIL_FIELDS = [
  'error',
  'errors',
  'detail',
  'base_resp',
  'code',
  'status',
  'status_code',
  'message',
  'status_msg',
  'msg',
  'description',
  'details',
  'reason',
  'metadata',
  'raw',
];
const DETAIL_DEPTH_MAX = 5;

/** Every vendor has its own envelope, but the codes and sentences sit under the same few names. */
export function detailOf(value: unknown, depth = 0): string {
  if (typeof value === 'string' || typeof value === 'number') return String(value);
  if (depth > DETAIL_DEPTH_MAX) return '';
  const fields = isJsonObject(value) ? DETAIL_FIELDS.map((name) => value[name]) : [];
  const parts: unknown[] = Array.isArray(value) ? value : fields;
  return parts
    .map((part) => detailOf(part, depth + 1))
    .filter((text) => text !== '')
    .join(' ');
}
