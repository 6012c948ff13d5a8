import { Fault } from '#contracts';
import type { SecretEntry } from '../schema/common.schema.ts';
import { own } from './overlay.ts';

/** Stands for a stored secret. Saving it keeps the stored value. */
export const MASK = '********';

/** `secretPath('secure_cli', 'gh', 'env', 'GH_TOKEN')`. An item of a list goes by its name. */
export const secretPath = (...parts: (string | number)[]): string =>
  parts.map((part) => String(part).replaceAll('%', '%25').replaceAll('/', '%2F')).join('/');

/** Unmasks an `env` or `headers` section: `reveal(cli.env, secrets, 'secure_cli', 'gh', 'env')`. */
export function reveal(
  entries: Record<string, SecretEntry>,
  secrets: Record<string, string>,
  ...section: string[]
): Record<string, string> {
  const revealed = Object.keys(entries).map((name) => {
    const path = secretPath(...section, name);
    const value = own(secrets, path);
    if (value === undefined) {
      throw new Fault(
        'unavailable',
        `The secret ${path} is not set. Ask an administrator to set it.`,
      );
    }
    return [name, value] as const;
  });
  return Object.fromEntries(revealed);
}
