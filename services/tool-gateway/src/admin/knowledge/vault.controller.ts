import { Get, Param, Post, Query, Req } from '@nestjs/common';
import type { FastifyRequest } from 'fastify';

import { ConfigCache } from '#config-cache';
import {
  type RemovedKnowledge,
  removedKnowledgeShape,
  type SavedVaultNotes,
  savedVaultNotesShape,
  vaultNotesShape,
  type VaultPage,
  vaultPageShape,
  vaultPathsShape,
} from '#contracts';
import { Knowledge } from '#knowledge-tools';

import { AdminController, Replies } from '../kit/index.ts';
import { messageIn } from '../../hosted/files/unread-body.dto.ts';
import { IMPORT_BYTES_MAX, PAGE_SIZE, requireBatch, Takes } from './import.dto.ts';
import { keyOf, ScopePageQuery, ScopeQuery } from './scope.dto.ts';

@AdminController('tenants/:tenant/vault')
export class VaultController {
  constructor(
    private readonly knowledge: Knowledge,
    private readonly config: ConfigCache,
  ) {}

  @Get()
  @Replies(vaultPageShape, "Lists one scope's documents by path.")
  async list(@Param('tenant') tenant: string, @Query() query: ScopePageQuery): Promise<VaultPage> {
    const { page_token = '', page_size = PAGE_SIZE } = query;
    const key = keyOf(await this.config.snapshot(tenant), 'vault', query);
    const found = await this.knowledge.vault.list(key, page_token, page_size + 1);
    const items = found.slice(0, page_size);
    return { items, next_page_token: found.length > page_size ? (items.at(-1)?.path ?? '') : '' };
  }

  @Post()
  @Takes(vaultNotesShape)
  @Replies(savedVaultNotesShape, 'Creates or replaces documents by path, all or none.')
  async save(
    @Param('tenant') tenant: string,
    @Query() query: ScopeQuery,
    @Req() request: FastifyRequest,
  ): Promise<SavedVaultNotes> {
    const snapshot = await this.config.snapshot(tenant);
    const key = keyOf(snapshot, 'vault', query);
    const { documents } = await messageIn(request, vaultNotesShape, IMPORT_BYTES_MAX);
    requireBatch('documents', documents);
    return { documents: await this.knowledge.vault.save(snapshot, key, documents) };
  }

  @Post('remove')
  @Takes(vaultPathsShape)
  @Replies(removedKnowledgeShape, 'Removes documents by path.')
  async remove(
    @Param('tenant') tenant: string,
    @Query() query: ScopeQuery,
    @Req() request: FastifyRequest,
  ): Promise<RemovedKnowledge> {
    const snapshot = await this.config.snapshot(tenant);
    const key = keyOf(snapshot, 'vault', query);
    const { paths } = await messageIn(request, vaultPathsShape, IMPORT_BYTES_MAX);
    requireBatch('paths', paths);
    return { removed: await this.knowledge.vault.remove(snapshot, key, paths) };
  }
}
