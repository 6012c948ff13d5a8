import { legacyHookDecode } from '@exodus/bytes/encoding.js';
import sniffEncoding from 'html-encoding-sniffer';
import { type Charset, declaredCharset, decode, detectCharset, UTF_8, utf8Balance } from '#charset';

/** Text in another encoding forms a few valid UTF-8 characters by chance, among many broken ones. */
const TELLING_CHARACTERS_MIN = 4;
const VALID_PER_BROKEN_MIN = 20;

/** As browsers do: the byte order mark, then the header, the markup, and a guess. */
export async function decodeText(
  bytes: Buffer,
  contentType: string,
  isMarkup: boolean,
): Promise<{ text: string; charset: Charset }> {
  // Sites that moved to UTF-8 often kept their old label.
  const { valid, broken } = utf8Balance(bytes);
  const isPlainlyUtf8 = valid >= Math.max(TELLING_CHARACTERS_MIN, broken * VALID_PER_BROKEN_MIN);
  const label = isPlainlyUtf8 ? UTF_8 : /charset\s*=\s*["']?([\w:.-]+)/i.exec(contentType)?.[1];
  const options = { xml: !isMarkup, transportLayerEncodingLabel: label, defaultEncoding: '' };
  const labelled = sniffEncoding(bytes, options);
  if (labelled) return { text: legacyHookDecode(bytes, labelled), charset: labelled.toLowerCase() };
  const declared = isMarkup && broken > 0 ? await declaredCharset(bytes) : undefined;
  const charset = declared ?? (await detectCharset(bytes)) ?? UTF_8;
  return { text: decode(bytes, charset), charset };
}
