import { promisify } from 'node:util';
import { gunzip, gzip } from 'node:zlib';

/** The most that a configuration may take as JSON, with its origins. */
const UNPACKED_BYTES_MAX = 64 * 1024 * 1024;

/** Configuration repeats itself, so that of hundreds of tenants fits one message once packed. */
export async function pack(value: object): Promise<string> {
  return (await promisify(gzip)(JSON.stringify(value))).toString('base64');
}

export async function unpack<Value>(packed: string): Promise<Value> {
  const options = { maxOutputLength: UNPACKED_BYTES_MAX };
  return JSON.parse((await promisify(gunzip)(Buffer.from(packed, 'base64'), options)).toString());
}
