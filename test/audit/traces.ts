import { createDecipheriv } from 'node:crypto';
import { readdir, readFile } from 'node:fs/promises';
import path from 'node:path';
import type { Cipher } from '#event-store';
import type { Plane } from '#testing';

const SEALED = /[0-9a-f]{8}\.([A-Za-z0-9+/]{38,}={0,2})/g;
const BYTES = /\\\\x([0-9a-f]+)/g;

/** Without the tag, which would need the binding: the words are all that matters here. */
function peek(cipher: Cipher, base64: string): string {
  const body = Buffer.from(base64, 'base64');
  const key = (cipher as any).newest.sealing;
  return createDecipheriv('aes-256-gcm', key, body.subarray(0, 12))
    .update(body.subarray(12))
    .toString();
}

const decoded = (row: string, ciphers: Cipher[]): string =>
  [
    row,
    ...[...row.matchAll(BYTES)].map(([, hex]) => Buffer.from(hex!, 'hex').toString()),
    ...[...row.matchAll(SEALED)].flatMap(([, body]) =>
      ciphers.map((cipher) => peek(cipher, body!)),
    ),
  ].join('\n');

/** Every table, and the volume, that holds the text: plain, as bytes, or sealed under a cipher. */
export async function placesOf(plane: Plane, text: string, ciphers: Cipher[]): Promise<string[]> {
  const tables = await plane.database.query<{ name: string }>(
    `SELECT oid::regclass::text AS name FROM pg_class WHERE relkind IN ('r', 'p') AND NOT relispartition
     AND relnamespace::regnamespace::text NOT IN ('pg_catalog', 'information_schema') ORDER BY 1`,
  );
  const places: string[] = [];
  for (const { name } of tables) {
    const rows = await plane.database.query<{ row: string }>(
      `SELECT t::text AS row FROM ${name} AS t`,
    );
    if (rows.some(({ row }) => decoded(row, ciphers).includes(text))) places.push(name);
  }
  const root = plane.env.TOOLPLANE_WORKSPACE_ROOT;
  for (const entry of await readdir(root, { recursive: true, withFileTypes: true })) {
    const file = path.join(entry.parentPath, entry.name);
    const content = entry.isFile() ? await readFile(file, 'utf8') : '';
    if (`${file}\n${content}`.includes(text)) return [...places, 'volume'];
  }
  return places;
}
