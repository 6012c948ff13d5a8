import { Param, Post, Query, Req } from '@nestjs/common';
import type { FastifyRequest } from 'fastify';

import { ConfigCache } from '#config-cache';
import {
  Fault,
  graphEntityIdsShape,
  graphRecordsShape,
  type RemovedKnowledge,
  removedKnowledgeShape,
  type SavedGraphRecords,
  savedGraphRecordsShape,
} from '#contracts';
import { type Entity, Knowledge, parseGraphRecord, type Relation } from '#knowledge-tools';

import { AdminController, Replies } from '../kit/index.ts';
import { messageIn } from '../../hosted/files/unread-body.dto.ts';
import { IMPORT_BYTES_MAX, requireBatch, Takes } from './import.dto.ts';
import { keyOf, ScopeQuery } from './scope.dto.ts';

@AdminController('tenants/:tenant/graph')
export class GraphController {
  constructor(
    private readonly knowledge: Knowledge,
    private readonly config: ConfigCache,
  ) {}

  @Post()
  @Takes(graphRecordsShape)
  @Replies(savedGraphRecordsShape, 'Creates or replaces entities and relations, all or none.')
  async save(
    @Param('tenant') tenant: string,
    @Query() query: ScopeQuery,
    @Req() request: FastifyRequest,
  ): Promise<SavedGraphRecords> {
    const snapshot = await this.config.snapshot(tenant);
    const key = keyOf(snapshot, 'graph', query);
    const { records } = await messageIn(request, graphRecordsShape, IMPORT_BYTES_MAX);
    requireBatch('records', records);
    const entities: Entity[] = [];
    const relations: Relation[] = [];
    for (const [index, record] of records.entries()) {
      const parsed = parseGraphRecord(record);
      if (!parsed.ok)
        throw new Fault(parsed.error.code, `records[${index}]: ${parsed.error.message}`);
      if ('entity' in parsed.value) entities.push(parsed.value.entity);
      else relations.push(parsed.value.relation);
    }
    await this.knowledge.graph.save(snapshot, key, entities, relations);
    return { entities: entities.length, relations: relations.length };
  }

  @Post('remove')
  @Takes(graphEntityIdsShape)
  @Replies(removedKnowledgeShape, 'Removes entities, with their relations.')
  async remove(
    @Param('tenant') tenant: string,
    @Query() query: ScopeQuery,
    @Req() request: FastifyRequest,
  ): Promise<RemovedKnowledge> {
    const snapshot = await this.config.snapshot(tenant);
    const key = keyOf(snapshot, 'graph', query);
    const { ids } = await messageIn(request, graphEntityIdsShape, IMPORT_BYTES_MAX);
    requireBatch('ids', ids);
    return { removed: await this.knowledge.graph.remove(snapshot, key, ids) };
  }
}
