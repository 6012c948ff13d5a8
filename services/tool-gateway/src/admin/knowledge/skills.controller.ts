import { Delete, Get, Param, Post, Query, Req } from '@nestjs/common';
import type { FastifyRequest } from 'fastify';

import { ConfigCache } from '#config-cache';
import {
  type RemovedKnowledge,
  removedKnowledgeShape,
  type SavedSkillUpload,
  savedSkillUploadShape,
  type SkillPage,
  skillPageShape,
  skillUploadShape,
  type SkillVersion,
  skillVersionShape,
} from '#contracts';

import { AdminController, PageQuery, Replies } from '../kit/index.ts';
import { asBadRequest } from '../../hosted/files/file-transfers.ts';
import { messageIn } from '../../hosted/files/unread-body.dto.ts';
import { IMPORT_BYTES_MAX, PAGE_SIZE, Takes } from './import.dto.ts';
import { VersionQuery } from './scope.dto.ts';
import { TenantSkills } from '../../hosted/knowledge/tenant-skills.ts';

@AdminController('tenants/:tenant/skills')
export class SkillsController {
  constructor(
    private readonly skills: TenantSkills,
    private readonly config: ConfigCache,
  ) {}

  @Get()
  @Replies(skillPageShape, 'Lists the imported and the public skills.')
  async list(@Param('tenant') tenant: string, @Query() query: PageQuery): Promise<SkillPage> {
    const { page_token = '', page_size = PAGE_SIZE } = query;
    return this.skills.page(await this.config.snapshot(tenant), page_token, page_size);
  }

  @Post()
  @Takes(skillUploadShape)
  @Replies(savedSkillUploadShape, 'Imports a skill. Other content makes a new version.')
  async save(
    @Param('tenant') tenant: string,
    @Req() request: FastifyRequest,
  ): Promise<SavedSkillUpload> {
    const snapshot = await this.config.snapshot(tenant);
    const upload = await messageIn(request, skillUploadShape, IMPORT_BYTES_MAX);
    return this.skills.save(snapshot, upload).catch(asBadRequest);
  }

  @Get(':slug')
  @Replies(skillVersionShape, 'One version of a skill, with its files.')
  get(
    @Param('tenant') tenant: string,
    @Param('slug') slug: string,
    @Query() { version }: VersionQuery,
  ): Promise<SkillVersion> {
    return this.skills.version(tenant, slug, version);
  }

  @Delete(':slug')
  @Replies(removedKnowledgeShape, 'Removes a skill, and its copies in workspaces.')
  remove(@Param('tenant') tenant: string, @Param('slug') slug: string): Promise<RemovedKnowledge> {
    return this.skills.remove(tenant, slug);
  }
}
