import { isUtf8 } from 'node:buffer';
import { Fault } from '#contracts';

/** UTF-8 or UTF-16, with or without a byte order mark, and with any kind of line end. */
export function decodeText(bytes: Buffer, file: string): string {
  const encoding = sniff(bytes);
  if (encoding === 'utf-8' && !isUtf8(bytes)) {
    const lines = bytes.toString('latin1').split(/\r\n?|\n/);
    const line = lines.findIndex((text) => !isUtf8(Buffer.from(text, 'latin1'))) + 1;
    throw new Fault(
      'bad_request',
      `${file}:${line}: the file is in an encoding such as Windows-1252. Save it as UTF-8.`,
    );
  }
  const text = new TextDecoder(encoding).decode(bytes);
  if (text.includes('\0')) {
    throw new Fault('bad_request', `${file}: the file is not text in UTF-8 or UTF-16.`);
  }
  return text.replace(/\r\n?/g, '\n');
}

// A configuration starts with an ASCII character, so in UTF-16 one of its first bytes is zero.
function sniff([first, second]: Buffer): string {
  if ((first === 0xff && second === 0xfe) || (first !== 0 && second === 0)) return 'utf-16le';
  if ((first === 0xfe && second === 0xff) || (first === 0 && second !== 0)) return 'utf-16be';
  return 'utf-8';
}
