import { expect, it } from '@jest/globals';
import { typeOf } from './file-type-sniffer.ts';

it.each([
  ['BMW sales rose', 'text/plain'],
  ['ID3 tags explained', 'text/plain'],
  ['\xff\xfeh\0i\0', 'text/plain'],
  ['\xff\xd8\xff\xe0 no control bytes', 'image/jpeg'],
  ['ID3\x03\0\0\x7f\x7f\x7f\x7f', 'audio/mpeg'],
  ['\n%PDF-1.7', 'application/pdf'],
  ['\x01\x02\x03', 'application/octet-stream'],
  ['', 'application/octet-stream'],
])('%j is %s', async (bytes, mimeType) => {
  expect(await typeOf(Buffer.from(bytes, 'latin1'))).toMatchObject({ mimeType });
});
