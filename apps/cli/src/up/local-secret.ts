import { createHmac, randomBytes } from 'node:crypto';
import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { replaceFile } from '#local-servers';

export const secretPath = (folder: string): string => join(folder, 'secret');

/** Every key and password of a local installation derives from this, so they all stay the same. */
export async function localSecret(folder: string): Promise<string> {
  const path = secretPath(folder);
  if (!existsSync(path)) await replaceFile(path, `${randomBytes(32).toString('hex')}\n`);
  const secret = (await readFile(path, 'utf8')).trim();
  if (secret.length < 32) throw new Error(`${path} is damaged. Restore it from a backup.`);
  return secret;
}

export const derive = (secret: string, purpose: string): string =>
  createHmac('sha256', secret).update(purpose).digest('hex');
