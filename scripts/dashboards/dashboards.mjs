// What each dashboard shows. A panel is its title, its unit, and its queries by legend.

const CALLS = 'gen_ai_execute_tool_duration';
const TOOL = 'gen_ai_tool_name';
const TENANT = 'toolplane_tenant';
const SERVICE = 'toolplane_service';
const SERVER = 'toolplane_mcp_server';
const CHOSEN = `${TENANT}="$tenant"`;
const FAILED = 'error_type!=""';

const legendOf = (labels) => labels.map((label) => `{{${label}}}`).join(' ');
const by = (operator, series, ...labels) => ({
  [legendOf(labels)]: `${operator} by (${labels.join(', ')}) (${series})`,
});
const rateOf = (series) => `rate(${series}[$__rate_interval])`;
const rate = (series, ...labels) => by('sum', rateOf(series), ...labels);
const quantile = (share, buckets, ...labels) =>
  `histogram_quantile(${share}, sum by (${['le', ...labels].join(', ')}) (${rateOf(buckets)}))`;
const slowest = (buckets, ...labels) => ({
  [legendOf(labels)]: quantile(0.95, buckets, ...labels),
});
const spread = (buckets) => ({
  median: quantile(0.5, buckets),
  '95th percentile': quantile(0.95, buckets),
  '99th percentile': quantile(0.99, buckets),
});

const overview = [
  ['Calls by tool', 'reqps', rate(`${CALLS}_count`, TOOL)],
  ['Calls by tenant', 'reqps', rate(`${CALLS}_count`, TENANT)],
  ['Failures by code', 'reqps', rate(`${CALLS}_count{${FAILED}}`, 'error_type')],
  ['Refusals by code', 'reqps', rate('toolplane_refusals_total', 'error_type')],
  ['Duration', 's', spread(`${CALLS}_bucket`)],
  ['95th percentile by tool', 's', slowest(`${CALLS}_bucket`, TOOL)],
  ['Replicas', 'short', by('sum', 'toolplane_service_info', SERVICE, 'version')],
  ['Runs ended', 'ops', rate('toolplane_runs_ended_total', 'kind', 'state')],
  [
    'Busiest replica',
    'percentunit',
    by('max', `nodejs_eventloop_utilization{${SERVICE}!=""}`, SERVICE),
  ],
  [
    'Memory of the largest replica',
    'bytes',
    by('max', `process_memory_usage{${SERVICE}!=""}`, SERVICE),
  ],
];

const tenant = [
  ['Calls by tool', 'reqps', rate(`${CALLS}_count{${CHOSEN}}`, TOOL)],
  ['Failures by tool', 'reqps', rate(`${CALLS}_count{${CHOSEN}, ${FAILED}}`, TOOL, 'error_type')],
  ['Duration', 's', spread(`${CALLS}_bucket{${CHOSEN}}`)],
  ['95th percentile by tool', 's', slowest(`${CALLS}_bucket{${CHOSEN}}`, TOOL)],
  ['Refusals by reason', 'reqps', rate(`toolplane_refusals_total{${CHOSEN}}`, 'reason')],
  ['Approvals waiting', 'short', by('max', `toolplane_approvals_waiting{${CHOSEN}}`, TENANT)],
  ['Waiting to be claimed', 'short', by('max', `toolplane_queue_depth{${CHOSEN}}`, 'queue')],
  ['MCP servers connected', 'bool', by('max', `toolplane_mcp_server_up{${CHOSEN}}`, SERVER)],
];

const safety = [
  ['Refusals by reason', 'reqps', rate('toolplane_refusals_total', 'reason')],
  ['Denials by tenant', 'reqps', rate('toolplane_refusals_total{error_type="denied"}', TENANT)],
  ['Secrets removed from results', 'ops', rate('toolplane_redactions_total', TENANT)],
  ['Approvals waiting', 'short', by('max', 'toolplane_approvals_waiting', TENANT)],
  ['Requests turned away', 'reqps', rate('toolplane_requests_turned_away_total', 'error_type')],
  ['Age of the rules in force', 's', by('max', 'toolplane_config_age_seconds', SERVICE)],
  [
    'Unknown outcomes: service lost (since the replica started)',
    'short',
    by('sum', `${CALLS}_count{error_type="outcome_unknown"}`, TENANT, TOOL),
  ],
  [
    'Unknown outcomes: gateway lost (since the replica started)',
    'short',
    by('sum', 'toolplane_abandoned_calls_total', TENANT),
  ],
];

const dependencies = [
  ['Reached by every replica', 'bool', by('min', 'toolplane_dependency_up', 'dependency')],
  [
    'Statements waiting for a connection',
    'short',
    by('max', 'toolplane_database_waiting', SERVICE),
  ],
  ['Outbox lag', 's', by('max', 'toolplane_outbox_lag_seconds', 'table')],
  ['Queue lag', 's', by('max', 'toolplane_queue_lag_seconds', 'queue')],
  ['Database size', 'bytes', { size: 'max(toolplane_database_bytes)' }],
  ['Workspace volume', 'bytes', by('min', 'toolplane_workspace_bytes', 'state')],
  ['MCP servers connected', 'bool', by('max', 'toolplane_mcp_server_up', TENANT, SERVER)],
  ['MCP servers, 95th percentile', 's', slowest('mcp_client_operation_duration_bucket', SERVER)],
  ['Provider attempts', 'reqps', rate('toolplane_provider_duration_count', 'provider', 'outcome')],
  ['Provider fallbacks', 'ops', rate('toolplane_provider_fallbacks_total', 'chain', 'provider')],
];

const COST = 'toolplane_usage_cost_total';
const inLast = (span, series, ...labels) => by('sum', `increase(${series}[${span}])`, ...labels);
const unitsLike = (pattern) => `toolplane_usage_units_total{unit=~"${pattern}"}`;

const usage = [
  ['Cost in the last hour, by tenant', 'short', inLast('1h', COST, TENANT)],
  ['Cost in the last hour, by tool', 'short', inLast('1h', COST, TOOL)],
  [
    'Budgets spent',
    'percentunit',
    by('max', 'toolplane_budget_used_ratio', TENANT, 'per', 'period'),
  ],
  ['Calls in the last hour', 'short', inLast('1h', `${CALLS}_count`, TENANT)],
  ['Sandbox time in the last hour', 'ms', inLast('1h', unitsLike('(cpu|wall)_ms'), TENANT, 'unit')],
  [
    "Providers' units in the last hour",
    'short',
    inLast('1h', unitsLike('.*_tokens|images|media_ms|characters|searches'), TENANT, 'unit'),
  ],
];

export const DASHBOARDS = { overview, tenant, safety, dependencies, usage };

/** Every tenant has this series, whether or not it has made a call. */
export const TENANTS_QUERY = `label_values(toolplane_approvals_waiting, ${TENANT})`;
