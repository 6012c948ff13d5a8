import { z } from 'zod';
import { ID_BYTES_MAX } from '#contracts';

export const TENANT_NAME = /^[A-Za-z0-9][A-Za-z0-9_-]{0,62}$/;

/** Becomes a token of NATS subjects and a part of keys. */
export const tenantName = z
  .string()
  .regex(
    TENANT_NAME,
    'must be 1 to 63 letters, digits, "-" or "_", and start with a letter or digit',
  );

export const id = z
  .string()
  .min(1)
  .refine(
    (text) => Buffer.byteLength(text) <= ID_BYTES_MAX,
    `must be at most ${ID_BYTES_MAX} bytes`,
  );

export const slug = z
  .string()
  .regex(
    /^[A-Za-z0-9][A-Za-z0-9_-]{0,63}$/,
    'must be 1 to 64 letters, digits, "-" or "_", and start with a letter or digit',
  );

export const httpUrl = z.url({ protocol: /^https?$/, error: 'must be an http or https URL' });

export const enabled = z.boolean().default(true);

export const texts = z.array(z.string().min(1));

export const jsonObject = z.record(z.string(), z.unknown()).meta({ whole: true });

export const variableName = z
  .string()
  .regex(/^[A-Za-z_][A-Za-z0-9_]*$/, 'must be letters, digits or "_", and not start with a digit');

export const headerName = z.string().regex(/^[\w!#$%&'*+.^`|~-]+$/, 'must be an HTTP header name');

/** Stored encrypted and masked in documents and snapshots. Services look its value up by path. */
export const secretText = z.string().meta({ secret: true });

const secretEntry = z
  .union([
    secretText,
    z.strictObject({
      kind: z
        .enum(['sensitive', 'value'])
        .default('sensitive')
        .describe('A `value` is shown to administrators and is not scrubbed.'),
      value: secretText,
    }),
  ])
  .meta({ secret_entry: true })
  .transform((entry) =>
    typeof entry === 'string' ? { kind: 'sensitive' as const, value: entry } : entry,
  );
export type SecretEntry = z.output<typeof secretEntry>;

export const secretEnv = z.record(variableName, secretEntry).default({});

export const secretHeaders = z.record(headerName, secretEntry).default({});

/** Other spellings of an object's keys: from the dotted path as written to the one that we use. */
export const spellings = (moves: Record<string, string>): { spellings: typeof moves } => ({
  spellings: moves,
});

/** Marks a list whose items are told apart by one field, so that they merge and diff by it. */
export const keyedBy = (...fields: string[]): { keyed_by: string[] } => ({ keyed_by: fields });

const DOMAIN =
  /^((\*\.)?[\p{L}\p{N}_-]+(\.[\p{L}\p{N}_-]+)*\.?|\[[\da-fA-F:.]+\])(:(?<port>[1-9]\d*))?$/u;
const DOMAIN_COUNT_MAX = 1_000;
const PORT_MAX = 65_535;

function isDomain(entry: string): boolean {
  const match = DOMAIN.exec(entry);
  return match !== null && Number(match.groups?.port ?? 0) <= PORT_MAX;
}

export const domains = z
  .array(
    z
      .string()
      .max(300)
      .refine(
        isDomain,
        'must be a host such as pypi.org, *.example.com or localhost:4873, with no scheme or path',
      ),
  )
  .max(DOMAIN_COUNT_MAX);
