import { messageOf, stringifyJson } from '#contracts';
import { encodedBytes, headWithin, STRUCTURE_HEADING } from '#tool-kit';

/** Of text and structure together. The gateway's own bound then cuts nothing more. */
const RESULT_BYTES_MAX = 840 * 1024;
/** A structure that is kept beside a cut text also stands in that text. */
const KEPT_STRUCTURE_BYTES_MAX = RESULT_BYTES_MAX / 4;

export interface Whole {
  text: string;
  structured?: unknown;
  /** The structure's JSON, where the text does not say the same. */
  json?: string;
}

export interface Fitted {
  forLlm: string;
  structured?: unknown;
  truncated?: boolean;
}

/** Saves a file beside the result's others, and gives its path. */
type Save = (name: string, content: string) => Promise<string>;

const joined = (text: string, json?: string): string =>
  json === undefined ? text : text + STRUCTURE_HEADING + json;

export const ifItFits = ({ text, json, structured }: Whole): Fitted | undefined => {
  const fitted = { forLlm: joined(text, json), structured };
  return encodedBytes(fitted) <= RESULT_BYTES_MAX ? fitted : undefined;
};

/** Takes a scrubbed result. What is cut is saved whole, and the text says where. */
export async function cutAndSave({ text, json, structured }: Whole, save: Save): Promise<Fitted> {
  const structureBytes = encodedBytes(structured);
  const isKept = structureBytes <= KEPT_STRUCTURE_BYTES_MAX;
  const room = RESULT_BYTES_MAX - (isKept ? structureBytes : 0);
  const textRoom = room - Math.min(encodedBytes(json), room / 2);
  const shownText = headWithin(text, textRoom);
  const shownJson = json && headWithin(json, room - encodedBytes(shownText));

  const lines = [shownText];
  if (shownText !== text) {
    const share = `${shownText.length} of ${text.length} characters`;
    lines.push(`[The text was cut here, after ${share}. ${await saved(save, 'result.txt', text)}]`);
  }
  if (!isKept) {
    const where = await saved(save, 'structured.json', stringifyJson(structured, 1));
    const fate = shownJson === json ? 'is given as text only' : 'is cut short below';
    lines.push(`[The structured content has ${structureBytes} bytes, and ${fate}. ${where}]`);
  }
  const forLlm = joined(lines.join('\n'), shownJson);
  return { forLlm, structured: isKept ? structured : undefined, truncated: true };
}

const saved = (save: Save, name: string, content: string): Promise<string> =>
  save(name, content).then(
    (path) => `All of it is in ${path}.`,
    (error: unknown) => `Ask for a smaller part, since it could not be saved: ${messageOf(error)}`,
  );
