// Generated from proto/toolplane/events/v1/usage.proto.
import type { Shape } from '#wire';

/** What was used, in whole numbers. A unit that was not used is left out. */
export interface Units {
  cpu_ms?: number;
  wall_ms?: number;
  storage_byte_days?: number;
  input_tokens?: number;
  output_tokens?: number;
  images?: number;
  /** Of generated video or audio. */
  media_ms?: number;
  characters?: number;
  searches?: number;
}
export const unitsShape: Shape<Units> = {
  name: 'Units',
  fields: [
    ['cpu_ms', 'number', 'optional'],
    ['wall_ms', 'number', 'optional'],
    ['storage_byte_days', 'number', 'optional'],
    ['input_tokens', 'number', 'optional'],
    ['output_tokens', 'number', 'optional'],
    ['images', 'number', 'optional'],
    ['media_ms', 'number', 'optional'],
    ['characters', 'number', 'optional'],
    ['searches', 'number', 'optional'],
  ],
};

/** The data of usage.metered: what no call's outcome holds, such as a background process's time. */
export interface UsageMetered {
  agent_id: string;
  tool: string;
  usage: Units;
  /** A decimal number. */
  cost: string;
}
export const usageMeteredShape: Shape<UsageMetered> = {
  name: 'UsageMetered',
  fields: [
    ['agent_id', 'string'],
    ['tool', 'string'],
    ['usage', () => unitsShape],
    ['cost', 'string'],
  ],
};

/** The data of usage.budget_reached. */
export interface BudgetReached {
  /** 80 or 100. */
  percent: number;
  per: string;
  period: string;
  /** Of a budget for each agent. */
  agent_id?: string;
  amount: string;
  spent: string;
  currency: string;
  renews_at: string;
}
export const budgetReachedShape: Shape<BudgetReached> = {
  name: 'BudgetReached',
  fields: [
    ['percent', 'uint'],
    ['per', 'string'],
    ['period', 'string'],
    ['agent_id', 'string', 'optional'],
    ['amount', 'string'],
    ['spent', 'string'],
    ['currency', 'string'],
    ['renews_at', 'string'],
  ],
};
