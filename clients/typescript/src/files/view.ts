import { type CallResult, isFault, type Media } from '../wire/index.ts';

const IMAGE_COUNT_MAX = 8;
/** In base64 this is 5 MB, the least that a provider allows. */
const IMAGE_BYTES_MAX = 3_750_000;
const CHUNK_BYTES = 8_192;

/** The kinds that models read. A provider refuses a whole request over one mislabelled image. */
const SIGNATURES: Record<string, RegExp> = {
  'image/png': /^\x89PNG\r\n/,
  'image/jpeg': /^\xff\xd8\xff/,
  'image/gif': /^GIF8[79]a/,
  'image/webp': /^RIFF.{4}WEBP/s,
};

export interface Image {
  path: string;
  mime_type: string;
  /** In base64. */
  data: string;
}

/** A result as a model should get it. */
export interface View {
  /** `for_llm`, and a line for each image that is left out. */
  text: string;
  images: Image[];
}

type Download = (path: string) => Promise<Uint8Array>;

export const dataUrlOf = ({ mime_type, data }: Image): string => `data:${mime_type};base64,${data}`;

export async function viewOf({ for_llm, media }: CallResult, download: Download): Promise<View> {
  const lines = [for_llm];
  const images: Image[] = [];
  for (const file of media.filter(({ mime_type }) => Object.hasOwn(SIGNATURES, mime_type))) {
    const image =
      images.length < IMAGE_COUNT_MAX
        ? await imageOrReason(file, download)
        : `a result shows at most ${IMAGE_COUNT_MAX}.`;
    if (typeof image === 'string') lines.push(`[The image ${file.path} is not shown: ${image}]`);
    else images.push(image);
  }
  return { text: lines.join('\n'), images };
}

async function imageOrReason({ path, size }: Media, download: Download): Promise<Image | string> {
  const tooLarge = `it is over ${IMAGE_BYTES_MAX} bytes.`;
  if (size > IMAGE_BYTES_MAX) return tooLarge;
  try {
    const bytes = await download(path);
    if (bytes.length > IMAGE_BYTES_MAX) return tooLarge;
    const binary = asBinaryText(bytes);
    const [mime_type] = Object.entries(SIGNATURES).find(([, start]) => start.test(binary)) ?? [];
    return mime_type ? { path, mime_type, data: btoa(binary) } : 'it is no PNG, JPEG, GIF or WebP.';
  } catch (error) {
    if (isFault(error)) return error.message;
    throw error;
  }
}

function asBinaryText(bytes: Uint8Array): string {
  let text = '';
  for (let start = 0; start < bytes.length; start += CHUNK_BYTES) {
    text += String.fromCharCode(...bytes.subarray(start, start + CHUNK_BYTES));
  }
  return text;
}
