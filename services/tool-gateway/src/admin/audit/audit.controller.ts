import { Readable } from 'node:stream';
import { Get, Param, Query, Res } from '@nestjs/common';
import { ApiOkResponse, ApiOperation } from '@nestjs/swagger';
import type { FastifyReply } from 'fastify';
import { ConfigCache } from '#config-cache';
import { type AuditHead, auditHeadShape, type AuditPage, auditPageShape } from '#contracts';
import { Exporter, rangeOf, Verifier } from '#journal';
import { AdminController, Replies } from '../kit/index.ts';
import { AuditExportQuery, VerifyQuery } from './audit.dto.ts';

const MEDIA_TYPES = { jsonl: 'application/x-ndjson', csv: 'text/csv' };
const TEXT = { schema: { type: 'string' } };

@AdminController('tenants/:tenant/audit')
export class AuditController {
  constructor(
    private readonly verifier: Verifier,
    private readonly exporter: Exporter,
    private readonly config: ConfigCache,
  ) {}

  @Get('verify')
  @Replies(auditPageShape, 'Checks the journal against its chain of seals, page by page.')
  verify(@Param('tenant') tenant: string, @Query() query: VerifyQuery): Promise<AuditPage> {
    return this.verifier.verify(tenant, query);
  }

  @Get('head')
  @Replies(auditHeadShape, 'The newest seal, to keep elsewhere and verify against later.')
  async head(@Param('tenant') tenant: string): Promise<AuditHead> {
    return { head: await this.verifier.head(tenant) };
  }

  @Get('export')
  @ApiOperation({ summary: "Streams the journal's events as JSON Lines or CSV." })
  @ApiOkResponse({
    description: 'Done.',
    content: { [MEDIA_TYPES.jsonl]: TEXT, [MEDIA_TYPES.csv]: TEXT },
  })
  async export(
    @Param('tenant') tenant: string,
    @Query() { format = 'jsonl', since, until }: AuditExportQuery,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    await this.config.snapshot(tenant);
    const chunks = this.exporter.chunks(tenant, rangeOf({ since, until }), format);
    // A failure breaks the connection, so that half an export cannot pass for a whole one.
    await reply
      .type(`${MEDIA_TYPES[format]}; charset=utf-8`)
      .header('content-disposition', `attachment; filename="journal.${format}"`)
      .send(Readable.from(chunks, { objectMode: false }));
  }
}
