import { readFile } from 'node:fs/promises';
import { buffer } from 'node:stream/consumers';

import { decodeFile } from '#charset';
import { messageOf, type SavedGraphRecords, unwrap } from '#contracts';
import { type Entity, parseGraphRecord, type Relation } from '#knowledge-tools';

import { type Api, path as route } from '../support/api.ts';
import { inBatches } from './batches.ts';
import { ProgressBar } from './progress-bar.ts';
import { type ScopeOptions, scopeQuery } from './scope-options.ts';

const PROBLEMS_SHOWN_MAX = 20;

/** Checks every line before it sends any. Entities go first, so the lines may be in any order. */
export async function importGraph(
  api: Api,
  file: string,
  options: ScopeOptions,
): Promise<SavedGraphRecords> {
  const text = await decodeFile(await (file === '-' ? buffer(process.stdin) : readFile(file)));
  if (text === undefined) throw new Error(`${file} is not a text file.`);
  const { entities, relations } = parseLines(file, text);
  const total = entities.length + relations.length;
  if (total === 0) throw new Error(`${file} holds no records.`);

  const bar = new ProgressBar('Importing the graph', total);
  for await (const records of inBatches([...entities, ...relations])) {
    const request = { query: scopeQuery(options), body: { records } };
    await api.request('POST', route`/v1/admin/tenants/${api.tenant}/graph`, request);
    bar.advance(records.length);
  }
  return { entities: entities.length, relations: relations.length };
}

function parseLines(file: string, text: string): { entities: Entity[]; relations: Relation[] } {
  const entities: Entity[] = [];
  const relations: Relation[] = [];
  const problems: string[] = [];
  for (const [index, line] of text.split('\n').entries()) {
    if (line.trim() === '') continue;
    try {
      const record = unwrap(parseGraphRecord(JSON.parse(line)));
      if ('entity' in record) entities.push(record.entity);
      else relations.push(record.relation);
    } catch (error) {
      problems.push(`${file}, line ${index + 1}: ${messageOf(error)}`);
    }
  }
  if (problems.length === 0) return { entities, relations };
  const summary = `Nothing was imported. Each line must be one JSON object, and ${problems.length} did not pass.`;
  throw new Error([summary, ...problems.slice(0, PROBLEMS_SHOWN_MAX)].join('\n'));
}
