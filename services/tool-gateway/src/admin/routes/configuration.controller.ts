import { Body, Get, Post, Query } from '@nestjs/common';
import { pack, parseConfigSource, type Snapshot, unpack } from '#config';
import {
  type Actor,
  actorShape,
  Admin,
  type ChangeReport,
  changeReportShape,
  type ExportedConfig,
  exportedConfigShape,
  Fault,
  type HistoryPage,
  historyPageShape,
  type RekeyReport,
  rekeyReportShape,
} from '#contracts';
import { BridgedWarnings } from '../bridged-warnings.ts';
import { Acting, AdminController, Admits, PolicyClient, Replies } from '../kit/index.ts';
import { ApplyBody, RollbackBody } from './bodies.dto.ts';
import { HistoryQuery, TenantQuery } from './queries.dto.ts';

@AdminController('')
export class ConfigurationController {
  constructor(
    private readonly policy: PolicyClient,
    private readonly bridged: BridgedWarnings,
  ) {}

  @Get('whoami')
  @Admits('admin', 'approver', 'agent')
  @Replies(actorShape, 'The kind, tenant and name of this key.')
  whoami(@Acting() actor: Actor): Actor {
    return actor;
  }

  @Post('apply')
  @Replies(changeReportShape, 'Applies a configuration file, all or nothing.')
  async apply(@Acting() actor: Actor, @Body() body: ApplyBody): Promise<ChangeReport> {
    const { dry_run, prune, if_changed, if_revision } = body;
    const packed = await packedSource(body);
    const report = await this.policy.change(Admin.apply, {
      actor,
      packed,
      dry_run,
      prune,
      if_changed,
      if_revision,
    });
    const preview = async (tenant: string, part: string): Promise<Snapshot> => {
      const reply = await this.policy.ask(Admin.preview, { actor, packed: part, prune, tenant });
      return reply.snapshot as unknown as Snapshot;
    };
    report.warnings.push(...(await this.bridged.ofFile(packed, dry_run ? preview : undefined)));
    return report;
  }

  @Get('export')
  @Replies(exportedConfigShape, 'The configuration as a file, with secrets masked.')
  async export(@Acting() actor: Actor, @Query() { tenant }: TenantQuery): Promise<ExportedConfig> {
    const { packed, revision } = await this.policy.ask(Admin.export, { actor, tenant });
    return { revision, document: await unpack(packed) };
  }

  @Get('history')
  @Replies(historyPageShape, 'Who changed what, newest first.')
  history(
    @Acting() actor: Actor,
    @Query() { tenant, page_token, page_size }: HistoryQuery,
  ): Promise<HistoryPage> {
    return this.policy.ask(Admin.history, { actor, tenant, page_token, page_size });
  }

  @Post('rollback')
  @Replies(changeReportShape, 'Returns to an earlier revision. No key or secret comes back.')
  rollback(
    @Acting() actor: Actor,
    @Body() { revision, tenant, dry_run, if_revision }: RollbackBody,
  ): Promise<ChangeReport> {
    return this.policy.change(Admin.rollback, { actor, revision, tenant, dry_run, if_revision });
  }

  @Post('rekey')
  @Admits('master')
  @Replies(rekeyReportShape, 'Seals every secret under the newest encryption key. Master only.')
  rekey(@Acting() actor: Actor): Promise<RekeyReport> {
    return this.policy.ask(Admin.rekey, { actor });
  }
}

/** The file in a request, in the form that the policy service takes. */
export async function packedSource({
  document,
  text,
  packed,
}: Pick<ApplyBody, 'document' | 'text' | 'packed'>): Promise<string> {
  if ([document, text, packed].filter((given) => given !== undefined).length !== 1) {
    throw new Fault('bad_request', 'Give one of document, text and packed.');
  }
  if (text === undefined) return packed ?? pack({ document });
  // The gateway's own environment is nobody's to read, so there are no variables.
  return pack(await parseConfigSource([{ name: 'text', bytes: Buffer.from(text) }], {}));
}
