import { promisify } from 'node:util';
import { gunzip, gzip } from 'node:zlib';
import { Fault, isJsonObject } from '#contracts';

/** The most that a configuration may take as JSON, with its origins. */
const UNPACKED_BYTES_MAX = 32 * 1024 * 1024;

/** Configuration repeats itself, so that of hundreds of tenants fits one message once packed. */
export async function pack(value: object): Promise<string> {
  return (await promisify(gzip)(JSON.stringify(value))).toString('base64');
}

export async function unpack<Value extends object>(packed: string): Promise<Value> {
  const options = { maxOutputLength: UNPACKED_BYTES_MAX };
  const value: unknown = await promisify(gunzip)(Buffer.from(packed, 'base64'), options)
    .then((bytes) => JSON.parse(bytes.toString()))
    .catch(() => undefined);
  if (isJsonObject(value)) return value as Value;
  const wanted = `a JSON object of at most ${UNPACKED_BYTES_MAX} bytes, gzipped, in base64`;
  throw new Fault('bad_request', `packed must be ${wanted}.`);
}
