import { Controller } from '@nestjs/common';
import { HandlesWhileDraining } from '#bus';
import { Clock } from '#concurrency';
import { ConfigCache } from '#config-cache';
import {
  Fault,
  type LateReadings,
  Metering as MeteringOperations,
  type ReadingsReceipt,
  Usage,
  type UsageInput,
  type UsageReport,
} from '#contracts';
import { badPageToken, dateOfDay, DAY_MS, type Grouping, timeOf, UsageReader } from '#journal';
import { Metering } from '../../calls/usage/metering.ts';
import { Serves } from '../../front-ends/serves.decorator.ts';
import { BudgetStates } from './budget-states.ts';

const PAGE_SIZE = 1_000;

const dayOf = (timeMs: number): number => Math.floor(timeMs / DAY_MS);

function daysOf({ since, until }: UsageInput, now: Date): { firstDay: number; lastDay: number } {
  const last = until === undefined ? now : new Date(timeOf('until', until));
  const firstMs = since === undefined ? new Date(last).setUTCDate(1) : timeOf('since', since);
  const [firstDay, lastDay] = [dayOf(firstMs), dayOf(last.getTime())];
  if (firstDay <= lastDay) return { firstDay, lastDay };
  throw new Fault('bad_request', 'since must not lie after until, which is today unless given.');
}

@Controller()
export class UsageController {
  constructor(
    private readonly reader: UsageReader,
    private readonly budgets: BudgetStates,
    private readonly metering: Metering,
    private readonly config: ConfigCache,
    private readonly clock: Clock,
  ) {}

  @Serves(Usage.report)
  async report(input: UsageInput): Promise<UsageReport> {
    const { tenant, group_by, page_size = PAGE_SIZE, page_token = '' } = input;
    const snapshot = await this.config.snapshot(tenant);
    if (!/^\d{0,9}$/.test(page_token)) throw badPageToken();
    const offset = Number(page_token);
    const days = daysOf(input, this.clock.now());
    const query = { tenant, grouping: group_by as Grouping, ...days, offset, limit: page_size + 1 };
    const { items, total } = await this.reader.read(query);
    return {
      items: items.slice(0, page_size),
      total,
      currency: snapshot.platform.prices.currency,
      since: dateOfDay(days.firstDay),
      until: dateOfDay(days.lastDay),
      budgets: await this.budgets.of(snapshot),
      next_page_token: items.length > page_size ? String(offset + page_size) : '',
    };
  }

  @HandlesWhileDraining(MeteringOperations.record)
  async record(late: LateReadings): Promise<ReadingsReceipt> {
    await this.metering.record(late);
    return { stop_cause: await this.metering.causeToStop(late) };
  }
}
