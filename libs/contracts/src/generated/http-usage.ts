// Generated from proto/toolplane/http/v1/usage.proto.
import { operation, type Shape } from '#wire';

export interface UsageInput {
  tenant: string;
  group_by: string;
  /** The first day, in UTC. By default the first of the last day's month. */
  since?: string;
  /** The last day, which is included. By default today. */
  until?: string;
  page_size?: number;
  page_token?: string;
}
export const usageInputShape: Shape<UsageInput> = {
  name: 'UsageInput',
  fields: [
    ['tenant', 'string'],
    ['group_by', 'string'],
    ['since', 'string', 'optional'],
    ['until', 'string', 'optional'],
    ['page_size', 'uint', 'optional'],
    ['page_token', 'string', 'optional'],
  ],
};

export interface UsageItem {
  key: string;
  calls: number;
  /** A decimal number, exact. */
  cost: string;
  cpu_seconds: number;
  wall_seconds: number;
  storage_gb_days: number;
  input_tokens: number;
  output_tokens: number;
  images: number;
  media_seconds: number;
  characters: number;
  searches: number;
}
export const usageItemShape: Shape<UsageItem> = {
  name: 'UsageItem',
  fields: [
    ['key', 'string'],
    ['calls', 'number'],
    ['cost', 'string'],
    ['cpu_seconds', 'number'],
    ['wall_seconds', 'number'],
    ['storage_gb_days', 'number'],
    ['input_tokens', 'number'],
    ['output_tokens', 'number'],
    ['images', 'number'],
    ['media_seconds', 'number'],
    ['characters', 'number'],
    ['searches', 'number'],
  ],
};

export interface BudgetHolder {
  /** The tenant, an agent or a user. */
  key: string;
  spent: string;
  /** By calls that are running. */
  reserved: string;
  /** Nothing is left, or a call was refused for want of it. */
  is_exhausted: boolean;
}
export const budgetHolderShape: Shape<BudgetHolder> = {
  name: 'BudgetHolder',
  fields: [
    ['key', 'string'],
    ['spent', 'string'],
    ['reserved', 'string'],
    ['is_exhausted', 'bool'],
  ],
};

/** A budget in its present period, whatever days were asked for. */
export interface BudgetState {
  per: string;
  period: string;
  amount: string;
  renews_at: string;
  /** The 100 who have spent most, in that order. */
  holders: BudgetHolder[];
}
export const budgetStateShape: Shape<BudgetState> = {
  name: 'BudgetState',
  fields: [
    ['per', 'string'],
    ['period', 'string'],
    ['amount', 'string'],
    ['renews_at', 'string'],
    ['holders', () => budgetHolderShape, 'list'],
  ],
};

export interface UsageReport {
  /** The dearest first, or days in order. What used nothing is left out. */
  items: UsageItem[];
  /** Of all pages. */
  total: UsageItem;
  currency: string;
  since: string;
  until: string;
  budgets: BudgetState[];
  next_page_token: string;
}
export const usageReportShape: Shape<UsageReport> = {
  name: 'UsageReport',
  fields: [
    ['items', () => usageItemShape, 'list'],
    ['total', () => usageItemShape],
    ['currency', 'string'],
    ['since', 'string'],
    ['until', 'string'],
    ['budgets', () => budgetStateShape, 'list'],
    ['next_page_token', 'string'],
  ],
};

export const Usage = {
  /** Says what a tenant used and what that cost, and how its budgets stand. */
  report: operation({
    subject: 'toolplane.http.v1.usage.report',
    summary: "Says what a tenant used and what that cost, and how its budgets stand.",
    owner: "tool-gateway",
    reach: 'http',
    nats: {},
    request: usageInputShape,
    reply: usageReportShape,
    routes: [
      {"id":"Usage_report","summary":"Says what a tenant used and what that cost, and how its budgets stand.","method":"GET","path":"/v1/admin/tenants/{tenant}/usage","keys":["admin","viewer","master"],"inputs":[{"name":"tenant","in":"path","field":"tenant","type":"string"},{"name":"group_by","in":"query","field":"group_by","type":"string","choices":["tool","agent","user","day"],"default":"tool"},{"name":"since","in":"query","field":"since","type":"string","description":"The first day, in UTC. By default the first of the last day's month.","time":true},{"name":"until","in":"query","field":"until","type":"string","description":"The last day, which is included. By default today.","time":true},{"name":"page_size","in":"query","field":"page_size","type":"uint","min":1,"max":10000},{"name":"page_token","in":"query","field":"page_token","type":"string"}]},
    ],
  }),
};
