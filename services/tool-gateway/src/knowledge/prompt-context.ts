import { type Caller, Context, MESSAGE_BYTES_MAX, type PromptFile } from '#contracts';
import type { Knowledge } from '#knowledge-tools';

import type { Callers } from '../calls/callers.ts';
import { checkContext } from '../calls/identifiers.ts';
import type { Access } from '../door/access.ts';
import type { Door } from '../door/door.ts';
import { readerFor } from './reader.ts';

const CONTENT_BYTES_MAX = MESSAGE_BYTES_MAX - 64 * 1024;

type WholeFile = Omit<PromptFile, 'truncated'>;

export type PromptSource = (caller: Caller, access: Access) => WholeFile[] | Promise<WholeFile[]>;

/** Answers `context.get`. Other modules add their own files, which replace any of the same name. */
export class PromptContext {
  private readonly sources: PromptSource[] = [];

  constructor(door: Door, callers: Callers, knowledge: Knowledge) {
    door.open(Context.get, async ({ context }, access) => {
      checkContext(context);
      const caller = await callers.resolve(context, access);
      const own = await knowledge.files.forPrompt(readerFor(access, caller.context));
      const added = await Promise.all(this.sources.map(async (source) => source(caller, access)));
      const byName = new Map([...own, ...added.flat()].map((file) => [file.name, file]));
      const scrubbed = [...byName.values()].map((file) => ({
        ...file,
        content: access.secrets.scrubber.text(file.content).text,
      }));
      return { files: fit(scrubbed) };
    });
  }

  addSource(source: PromptSource): void {
    this.sources.push(source);
  }
}

const encodedBytes = (text: string): number => Buffer.byteLength(JSON.stringify(text));

/** The smallest files stay whole, and the others share the room that is left. */
function fit(files: WholeFile[]): PromptFile[] {
  const contents = new Map<WholeFile, string>();
  const bySize = files.toSorted((one, other) => one.content.length - other.content.length);
  let room = CONTENT_BYTES_MAX;
  for (const [index, file] of bySize.entries()) {
    const share = room / (files.length - index);
    let { content } = file;
    for (
      let bytes = encodedBytes(content);
      bytes > share && content;
      bytes = encodedBytes(content)
    ) {
      const length = Math.floor((content.length * share) / bytes);
      content = content.slice(0, length).replace(/[\uD800-\uDBFF]$/, '');
    }
    room -= encodedBytes(content);
    contents.set(file, content);
  }
  return files.map((file) => {
    const content = contents.get(file) ?? '';
    return { ...file, content, truncated: content.length < file.content.length };
  });
}
