import { Get, Param, Post, Query } from '@nestjs/common';
import { Bus } from '#bus';
import { ConfigCache } from '#config-cache';
import {
  type CancelledRuns,
  cancelledRunsShape,
  type RunRecord,
  type RunRecords,
  runRecordShape,
  runRecordsShape,
  Supervisor,
} from '#contracts';
import { AdminController, Replies } from '../kit/index.ts';
import { RunsQuery } from './runs.dto.ts';

@AdminController('tenants/:tenant/runs')
export class RunsController {
  constructor(
    private readonly bus: Bus,
    private readonly config: ConfigCache,
  ) {}

  @Get()
  @Replies(runRecordsShape, 'Lists runs, newest first.')
  async list(@Param('tenant') tenant: string, @Query() query: RunsQuery): Promise<RunRecords> {
    const { agent_id, state, kind, session_key, page_token, page_size: limit } = query;
    const scrub = await this.scrubberOf(tenant);
    const request = { tenant, agent_id, state, kind, session_key, page_token, limit };
    const page = await this.bus.request(Supervisor.listRuns, request);
    return { ...page, items: page.items.map(scrub) };
  }

  @Get(':id')
  @Replies(runRecordShape, 'Shows a run, with its message and its result.')
  async get(@Param('tenant') tenant: string, @Param('id') run_id: string): Promise<RunRecord> {
    const scrub = await this.scrubberOf(tenant);
    return scrub(await this.bus.request(Supervisor.getRun, { tenant, run_id }));
  }

  @Post(':id/cancel')
  @Replies(cancelledRunsShape, 'Cancels a run and its descendants.')
  cancel(@Param('tenant') tenant: string, @Param('id') run_id: string): Promise<CancelledRuns> {
    return this.bus.request(Supervisor.stopRun, { tenant, run_id });
  }

  private async scrubberOf(tenant: string): Promise<(run: RunRecord) => RunRecord> {
    const { scrubber } = await this.config.secrets(tenant);
    return (run) => {
      const { label, message, result, error } = run;
      return { ...run, ...scrubber.json({ label, message, result, error }).value };
    };
  }
}
