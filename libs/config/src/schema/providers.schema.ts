import { z } from 'zod';
import { slug, texts } from './common.schema.ts';

const provider = z.strictObject({
  base_url: z.url({ protocol: /^(http|ws)s?$/, error: 'must be an http or https URL' }).optional(),
  embedding_batch_size: z.int().min(1).max(2_048).optional().describe('Texts in one request.'),
});

export const providers = z.record(slug, provider).default({});

export const network = z.strictObject({
  allow_private: texts.default([]).describe('Hosts or ranges that tools may reach.'),
});

const required = z.strictObject({
  local_first: z.boolean(),
  max_pages: z.int().min(1),
  timeout_sec: z.int().min(1).max(3_600),
  min_text_len: z.int().min(0),
});
export type DocumentParserConfig = z.output<typeof required>;

/** One level. Platform and tenant merge per key. */
export const documentParser = required.partial();

export const DOCUMENT_PARSER_DEFAULTS: DocumentParserConfig = {
  local_first: false,
  max_pages: 200,
  timeout_sec: 30,
  min_text_len: 16,
};
