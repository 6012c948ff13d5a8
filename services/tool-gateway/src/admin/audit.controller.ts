import { Readable } from 'node:stream';
import { Controller } from '@nestjs/common';
import { ConfigCache } from '#config-cache';
import {
  Audit,
  type AuditExportInput,
  type AuditHead,
  type AuditPage,
  type Streamed,
  type TenantInput,
  type VerifyInput,
} from '#contracts';
import { Exporter, type ExportFormat, rangeOf, Verifier } from '#journal';
import type { Principal } from '../calls/access.ts';
import type { Exchange } from '../front-ends/http/router.ts';
import { Serves } from '../front-ends/serves.decorator.ts';

const MEDIA_TYPES = { jsonl: 'application/x-ndjson', csv: 'text/csv' };

@Controller()
export class AuditController {
  constructor(
    private readonly verifier: Verifier,
    private readonly exporter: Exporter,
    private readonly config: ConfigCache,
  ) {}

  @Serves(Audit.verify)
  verify({ tenant, ...query }: VerifyInput): Promise<AuditPage> {
    return this.verifier.verify(tenant, query);
  }

  @Serves(Audit.head)
  async head({ tenant }: TenantInput): Promise<AuditHead> {
    return { head: await this.verifier.head(tenant) };
  }

  @Serves(Audit.export)
  async export(input: AuditExportInput, _by: Principal, { reply }: Exchange): Promise<Streamed> {
    const format = input.format as ExportFormat;
    await this.config.snapshot(input.tenant);
    const chunks = this.exporter.chunks(input.tenant, rangeOf(input), format);
    // A failure breaks the connection, so that half an export cannot pass for a whole one.
    await reply
      .type(`${MEDIA_TYPES[format]}; charset=utf-8`)
      .header('content-disposition', `attachment; filename="journal.${format}"`)
      .send(Readable.from(chunks, { objectMode: false }));
    return {};
  }
}
