import { isUtf8 } from 'node:buffer';
import iconv from 'iconv-lite';
import { Fault } from '#contracts';

/** UTF-8 or UTF-16, with or without a byte order mark, and with any kind of line end. */
export function decodeText(bytes: Buffer, file: string): string {
  // Nothing else is guessed at, since a wrong guess would change a secret.
  const encoding = bytes.includes(0) ? 'utf-16' : 'utf-8';
  if (encoding === 'utf-8' && !isUtf8(bytes)) {
    const lines = bytes.toString('latin1').split(/\r\n?|\n/);
    const line = lines.findIndex((text) => !isUtf8(Buffer.from(text, 'latin1'))) + 1;
    throw new Fault(
      'bad_request',
      `${file}:${line}: the file is in an encoding such as Windows-1252. Save it as UTF-8.`,
    );
  }
  const text = iconv.decode(bytes, encoding);
  if (text.includes('\0')) {
    throw new Fault('bad_request', `${file}: the file is not text in UTF-8 or UTF-16.`);
  }
  return text.replace(/\r\n?/g, '\n');
}
