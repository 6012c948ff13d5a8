import { Controller } from '@nestjs/common';
import {
  type Caller,
  Context,
  type ContextRequest,
  headOf,
  MESSAGE_BYTES_MAX,
  type PromptFile,
  type PromptFiles,
} from '#contracts';
import { Knowledge } from '#knowledge-tools';
import { scrubLongText } from '#scrubber';
import { encodedBytes, teamFileFor } from '#tool-kit';

import { Callers } from '../../calls/callers.ts';
import { checkContext } from '../../calls/identifiers.ts';
import type { Access } from '../../calls/access.ts';
import { Serves } from '../../front-ends/serves.decorator.ts';
import { readerFor } from './reader.ts';

const CONTENT_BYTES_MAX = MESSAGE_BYTES_MAX - 64 * 1024;

type WholeFile = Omit<PromptFile, 'truncated'>;

@Controller()
export class ContextController {
  constructor(
    private readonly callers: Callers,
    private readonly knowledge: Knowledge,
  ) {}

  @Serves(Context.get)
  async get({ context }: ContextRequest, access: Access): Promise<PromptFiles> {
    checkContext(context);
    const caller = await this.callers.resolve(context, access);
    const own = await this.knowledge.files.forPrompt(readerFor(access, caller.context));
    const files = [...own, ...teamFiles(caller, access)];
    const scrubbed: WholeFile[] = [];
    let redactionCount = 0;
    for (const file of new Map(files.map((one) => [one.name, one])).values()) {
      const { text, redactions } = await scrubLongText(file.content, access.secrets.scrubber);
      scrubbed.push({ ...file, content: text });
      redactionCount += redactions;
    }
    if (redactionCount > 0)
      await this.knowledge.shownRedactions.note({ caller, snapshot: access.snapshot });
    return { files: fit(scrubbed) };
  }
}

/** A lead's subagent leads nobody. */
function teamFiles({ context, subagent }: Caller, { snapshot }: Access): WholeFile[] {
  const content = subagent ? undefined : teamFileFor(snapshot, context.agent_id);
  return content ? [{ name: 'TEAM.md', content, scope: 'team' }] : [];
}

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
      content = headOf(content, length);
    }
    room -= encodedBytes(content);
    contents.set(file, content);
  }
  return files.map((file) => {
    const content = contents.get(file) ?? '';
    return { ...file, content, truncated: content.length < file.content.length };
  });
}
