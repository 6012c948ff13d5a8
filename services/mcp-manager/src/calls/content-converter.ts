import type {
  ContentBlock,
  GetPromptResult,
  ReadResourceResult,
} from '@modelcontextprotocol/client';
import { type JsonObject, stringifyJson } from '#contracts';
import { encodedBytes } from '#tool-kit';
import { type ConvertedResult, convertResult, type Destination } from './result-converter.ts';

/** Text up to this much is in the structure as well as in `for_llm`. More goes to a file. */
const INLINE_BYTES_MAX = 200 * 1024;

/**
 * The structure is the server's result, in which a body that was saved has its `path` in place of
 * `text`, `blob` or `data`. From that `/mcp` builds the result again.
 */
export async function convertContent(
  method: string,
  result: JsonObject,
  destination: Destination,
): Promise<ConvertedResult> {
  const parts = new Parts();
  let structured: JsonObject;
  if (method === 'resources/read') {
    const { contents } = result as ReadResourceResult;
    structured = { contents: contents.map((resource) => parts.addResource(resource)) };
  } else if (method === 'prompts/get') {
    const { description, messages } = result as GetPromptResult;
    structured = {
      description,
      messages: messages.map(({ role, content }) => {
        parts.blocks.push({ type: 'text', text: `[${role}]` });
        return { role, content: parts.add(content) };
      }),
    };
  } else {
    const forLlm = method === 'completion/complete' ? stringifyJson(result.completion) : '';
    return { forLlm, structured: result, media: [] };
  }
  const converted = await convertResult({ content: parts.blocks }, destination);
  if (converted.media.length === parts.saved.length) {
    for (const [index, body] of parts.saved.entries()) body.path = converted.media[index]?.path;
  }
  const fits = encodedBytes(structured) + encodedBytes(converted.forLlm) < 4.5 * INLINE_BYTES_MAX;
  return fits ? { ...converted, structured } : { ...converted, truncated: true };
}

class Parts {
  /** What the model is shown. */
  readonly blocks: ContentBlock[] = [];
  readonly saved: JsonObject[] = [];
  private inlineBytes = 0;

  add(block: ContentBlock): JsonObject {
    if (block.type === 'resource')
      return { type: block.type, resource: this.addResource(block.resource) };
    if (block.type === 'text' && !this.hasRoomFor(block.text)) {
      const resource = { uri: 'prompt:', mimeType: 'text/plain', text: block.text };
      return this.save({ type: 'resource', resource }, { type: 'text', field: 'text' });
    }
    if (block.type === 'image' || block.type === 'audio') {
      return this.save(block, { type: block.type, mimeType: block.mimeType, field: 'data' });
    }
    this.blocks.push(block);
    return block;
  }

  addResource(resource: ReadResourceResult['contents'][number]): JsonObject {
    const { uri, mimeType } = resource;
    if (!('text' in resource) || !this.hasRoomFor(resource.text)) {
      const field = 'text' in resource ? 'text' : 'blob';
      return this.save({ type: 'resource', resource }, { uri, mimeType, field });
    }
    this.blocks.push({ type: 'text', text: `[resource ${uri}]\n${resource.text}` });
    return { uri, mimeType, text: resource.text };
  }

  private hasRoomFor(text: string): boolean {
    const bytes = this.inlineBytes + encodedBytes(text);
    if (bytes <= INLINE_BYTES_MAX) this.inlineBytes = bytes;
    return bytes <= INLINE_BYTES_MAX;
  }

  private save(block: ContentBlock, body: JsonObject): JsonObject {
    this.blocks.push(block);
    this.saved.push(body);
    return body;
  }
}
