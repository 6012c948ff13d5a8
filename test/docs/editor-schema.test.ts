import { readFileSync } from 'node:fs';
import { describe, expect, it } from '@jest/globals';
import { Ajv2020 } from 'ajv/dist/2020.js';
import { parse } from 'yaml';
import { editorSchema, parseConfigSource, validate } from '#config';

const accepts = new Ajv2020({ strictTypes: false, validateFormats: false }).compile(editorSchema());
const example = /```yaml\n(.*?)```/s.exec(readFileSync('docs/configuration.md', 'utf8'))![1]!;

describe('the schema for editors', () => {
  it("accepts the manual's example, as the reader does", async () => {
    expect(accepts(parse(example))).toBe(true);
    const file = { name: 'example', bytes: Buffer.from(example) };
    const { document } = await parseConfigSource([file], { BRAVE_API_KEY: 'value' });
    expect(validate(document)).toEqual([]);
  });

  it.each([
    [{ tools: { alsoAllow: ['exec'] } }, true],
    [{ tenants: { a: { agents: { b: { tools_config: { deny: ['exec'] } } } } } }, true],
    [{ tools: { alow: ['exec'] } }, false],
    [{ tools: { allow: [] } }, false],
    [{ settings: { exec: { timeout_seconds: 0 } } }, false],
  ])('judges %j as %s', (document, verdict) => {
    expect(accepts(document)).toBe(verdict);
  });
});
