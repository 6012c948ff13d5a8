import { z } from 'zod';

import { headOf, ok, refuse } from '#contracts';
import { scrubLongText } from '#scrubber';
import { defineTool } from '#tool-kit';

import type { Knowledge } from '../knowledge.ts';
import { readerOf } from '../search/search-tool.ts';
import { documentWithId } from '../store/document-store.ts';
import { findScopes, memoryKey, visibleKeys } from '../store/scope.ts';
import type { Link } from './vault-store.ts';

const READ_BYTES_MAX = 1_048_576;

export const vaultReadTool = defineTool({
  name: 'vault_read',
  description: 'Read a document that vault_search found, with the documents that it links to.',
  capability: 'read-only',
  groups: ['knowledge', 'vault'],
  input: z.strictObject({
    doc_id: z.string().min(1).describe('From vault_search, or from a link of another document.'),
    max_bytes: z.int().min(1).default(500_000).describe(`Up to ${READ_BYTES_MAX}.`),
    offset: z.int().min(0).default(0).describe('Characters to skip, to read on after a cut.'),
  }),
  async run({ doc_id, max_bytes, offset }, call, knowledge: Knowledge) {
    const reader = readerOf(call);
    const keys = [
      ...visibleKeys(reader, 'vault'),
      memoryKey(reader),
      ...visibleKeys(reader, 'graph'),
    ];
    const scopes = await findScopes(knowledge.sql, keys);
    const document = await documentWithId(knowledge.sql, scopes, doc_id.trim());
    if (!document) {
      return refuse('tool_failed', `No document has the id ${doc_id}. Take one from vault_search.`);
    }
    // The links come from all of the text, as indexed: one may be a secret's value, far from the page.
    const scrubber = await knowledge.scrubberOf(call.caller.tenant);
    const { text, redactions } = await scrubLongText(document.content, scrubber);
    const bytesMax = Math.min(max_bytes, READ_BYTES_MAX);
    const rest = text.slice(headOf(text, offset).length);
    const { read } = new TextEncoder().encodeInto(rest, new Uint8Array(bytesMax));
    const links = await knowledge.vault.linksOf(document, text, scopes);
    const { public_id, path, title, kind, details } = document;
    const truncated = read < rest.length;
    const sections = [
      headOf(rest, read),
      truncated
        ? `[Cut at ${bytesMax} of ${Buffer.byteLength(text)} bytes. Read on with offset=${offset + read}.]`
        : '',
      links.length > 0 ? `Outgoing links:\n${links.map(lineOf).join('\n')}` : '',
    ];
    return ok({
      forLlm:
        sections.filter(Boolean).join('\n\n') ||
        `[${path} is empty${offset > 0 ? ' from there' : ''}.]`,
      structured: { doc_id: public_id, path, title, type: kind, tags: details.tags, links },
      redactions,
      truncated,
    });
  },
});

const lineOf = ({ target, doc_id, path }: Link): string =>
  doc_id ? `- ${target}: ${path} (doc_id ${doc_id})` : `- ${target}: not in the vault`;
