// Generated from /openapi.json by scripts/generate-console-types.mjs. Do not edit.

export type AckDeliveryRequest = {
  delivery_id?: string;
  lease?: string;
  error?: string;
  retry_after_ms?: number;
  permanent?: boolean;
};

export type AckedDelivery = {
  state: string;
};

export type Activity = {
  step_ms: number;
  points: Array<ActivityPoint>;
  total: ActivityPoint;
  tools: Array<ToolActivity>;
};

export type ActivityPoint = {
  at: string;
  ok: number;
  failed: number;
  refused: number;
  p50_ms?: number;
  p95_ms?: number;
};

export type Actor = {
  kind: string;
  tenant: string;
  key_id: string;
  name: string;
};

export type AdminDone = Record<never, never>;

export type AgentConfig = {
  enabled?: boolean;
  description?: string;
  type?: "open" | "predefined";
  tools?: {
    profile?: "full" | "coding" | "messaging" | "minimal";
    allow?: Array<string>;
    deny?: Array<string>;
    also_allow?: Array<string>;
    forbid?: Array<string>;
    by_provider?: Record<string, {
      profile?: "full" | "coding" | "messaging" | "minimal";
      allow?: Array<string>;
      deny?: Array<string>;
      also_allow?: Array<string>;
    }>;
    by_group?: Record<string, {
      profile?: "full" | "coding" | "messaging" | "minimal";
      allow?: Array<string>;
      deny?: Array<string>;
      also_allow?: Array<string>;
    }>;
    rules?: Array<{
      name: string;
      tools?: Array<string>;
      when?: string;
      verdict: "allow" | "ask" | "deny";
      reason?: string;
    }>;
    exec_approval?: {
      security?: "deny" | "allowlist" | "full";
      ask?: "off" | "on-miss" | "always";
      allowlist?: Array<string>;
    };
    command_keyword_allowlist?: Array<{
      id: string;
      command: string;
      subcommands?: Array<string>;
      args?: Array<string>;
      arg_positions?: Array<number>;
      keywords: Array<string>;
      reason?: string;
      enabled?: boolean;
    }>;
    wait?: {
      min_ms?: number;
      max_ms?: number;
    };
    tool_call_prefix?: string;
  };
  settings?: Record<string, Record<string, unknown>>;
  shell_deny_groups?: Record<string, boolean>;
  sandbox?: {
    backend?: "landlock" | "docker" | "host";
    network_enabled?: boolean;
    read_paths?: Array<string>;
    workspace_access?: "rw" | "ro" | "none";
    memory_mb?: number;
    max_processes?: number;
    max_output_bytes?: number;
    env?: Record<string, string>;
    image?: string;
    scope?: "session" | "agent" | "shared";
    cpus?: number;
    timeout_sec?: number;
    read_only_root?: boolean;
    tmpfs_size_mb?: number;
    user?: string;
    setup_command?: string;
    idle_hours?: number;
    max_age_days?: number;
    prune_interval_min?: number;
  };
  subagents?: {
    max_concurrent?: number;
    max_spawn_depth?: number;
    max_children_per_agent?: number;
    archive_after_minutes?: number;
    max_iterations?: number;
    max_retries?: number;
    model?: string;
  };
  memory?: {
    enabled?: boolean;
    max_chunk_len?: number;
    chunk_overlap?: number;
    max_results?: number;
    vector_weight?: number;
    text_weight?: number;
    min_score?: number;
    embedding_provider?: string;
    embedding_model?: string;
    embedding_api_base?: string;
  };
  context_files?: Record<string, string>;
  self_evolve?: boolean;
  skill_evolve?: boolean;
  tts_voice_id?: string;
  tts_model_id?: string;
};

export type AgentResource = {
  name: string;
  version: string;
  value: AgentConfig;
};

export type AgentResourcePage = {
  items: Array<AgentResource>;
  next_page_token: string;
};

export type AgentSettingsConfig = Record<string, unknown>;

export type AgentSettingsResource = {
  name: string;
  version: string;
  value: AgentSettingsConfig;
};

export type AgentSettingsResourcePage = {
  items: Array<AgentSettingsResource>;
  next_page_token: string;
};

export type AgentSettingsWritten = {
  name: string;
  version: string;
  value: AgentSettingsConfig;
  revision: number;
  warnings: Array<string>;
};

export type AgentWritten = {
  name: string;
  version: string;
  value: AgentConfig;
  revision: number;
  warnings: Array<string>;
};

export type AppendSessionRequest = {
  context?: CallContextInput;
  messages?: Array<SessionMessageInput>;
  usage?: SessionUsageInput;
  summary?: string;
  label?: string;
  model?: string;
  append_id?: string;
};

export type AppendedSession = {
  message_count: number;
  episodic_id: string;
};

export type ApplyBody = {
  document?: Record<string, unknown>;
  text?: string;
  packed?: string;
  dry_run?: boolean;
  prune?: boolean;
  if_changed?: boolean;
  if_revision?: number;
};

export type Approval = {
  reason: string;
  expires_at: string;
};

export type AuditCounts = {
  seals: number;
  verified: number;
  erased: number;
  unsealed: number;
  findings: number;
};

export type AuditFinding = {
  kind: string;
  record_id: string;
  detail: string;
};

export type AuditHead = {
  head: string;
};

export type AuditPage = {
  counts: AuditCounts;
  findings: Array<AuditFinding>;
  head: string;
  pruned_before: string;
  notes: Array<string>;
  next_page_token: string;
};

export type BatchRequest = {
  calls?: Array<BatchedCallInput>;
  context?: CallContextInput;
  wait_ms?: number;
};

export type BatchResults = {
  results: Array<CallResult>;
};

export type BatchedCallInput = {
  tool?: string;
  args?: unknown;
  call_id?: string;
};

export type BeginRunRequest = {
  context?: CallContextInput;
  lease_ms?: number;
};

export type CallContext = {
  agent_id: string;
  user_id: string;
  session_key: string;
  channel: string;
  chat_id: string;
  peer_kind: string;
  group_id: string;
  provider: string;
  sandbox_key: string;
  turn_id: string;
  run_id: string;
  allow: Array<string>;
};

export type CallContextInput = {
  agent_id?: string;
  user_id?: string;
  session_key?: string;
  channel?: string;
  chat_id?: string;
  peer_kind?: string;
  group_id?: string;
  provider?: string;
  sandbox_key?: string;
  turn_id?: string;
  run_id?: string;
  allow?: Array<string>;
};

export type CallDetail = {
  call: CallSummary;
  context?: CallContext;
  args?: unknown;
  argument_redactions: number;
  verdict: string;
  steps: Array<DecisionStep>;
  revision: number;
  result: CallResult;
  events: Array<CallEventView>;
  trace_id: string;
  is_excerpt?: boolean;
};

export type CallDetailPage = {
  items: Array<CallDetail>;
  next_page_token: string;
};

export type CallError = {
  code: string;
  message: string;
  retry_after_ms?: number;
};

export type CallEventView = {
  version: number;
  type: string;
  at: string;
  data: Record<string, unknown>;
};

export type CallReferenceInput = {
  call_id?: string;
  wait_ms?: number;
};

export type CallRequest = {
  tool?: string;
  args?: unknown;
  context?: CallContextInput;
  call_id?: string;
  wait_ms?: number;
};

export type CallResult = {
  call_id: string;
  state: string;
  for_llm: string;
  for_user: string;
  is_error: boolean;
  silent: boolean;
  async: boolean;
  structured?: unknown;
  media: Array<Media>;
  progress?: Progress;
  approval?: Approval;
  redactions: number;
  truncated: boolean;
  replayed: boolean;
  error?: CallError;
};

export type CallSummary = {
  record_id: string;
  call_id: string;
  started_at: string;
  agent_id: string;
  tool: string;
  state: string;
  outcome: string;
  duration_ms: number;
};

export type CallSummaryPage = {
  items: Array<CallSummary>;
  next_page_token: string;
};

export type CancelBody = {
  call_id?: string;
  agent_id?: string;
};

export type CancelRunsRequest = {
  run_id?: string;
  session_key?: string;
  agent_id?: string;
};

export type CancelledCalls = {
  call_ids: Array<string>;
};

export type CancelledRuns = {
  run_ids: Array<string>;
};

export type CataloguedTool = {
  name: string;
  description: string;
  parameters: Record<string, unknown>;
  capability: string;
  groups: Array<string>;
  source: string;
};

export type CataloguedTools = {
  items: Array<CataloguedTool>;
};

export type ChangeReport = {
  revision: number;
  saved: boolean;
  changes: Array<ConfigChange>;
  changes_omitted: number;
  kept: Array<string>;
  warnings: Array<string>;
};

export type CheckResult = {
  verdict: string;
  reason: string;
  steps: Array<DecisionStep>;
};

export type ClaimDeliveryRequest = {
  agent_ids?: Array<string>;
  wait_ms?: number;
  lease_ms?: number;
  channels?: Array<string>;
};

export type ClaimRunRequest = {
  agent_ids?: Array<string>;
  wait_ms?: number;
  lease_ms?: number;
};

export type ConfigChange = {
  path: string;
  action: string;
  before?: unknown;
  after?: unknown;
};

export type ContextRequest = {
  context?: CallContextInput;
};

export type CreatedKey = {
  info: KeyInfo;
  key: string;
};

export type CustomToolConfig = {
  name: string;
  agent_id?: string;
  description: string;
  parameters: Record<string, unknown>;
  command: string;
  working_dir?: string;
  capability?: "read-only" | "mutating";
  timeout_seconds?: number;
  env?: Record<string, string | {
    kind?: "sensitive" | "value";
    value: string;
  }>;
  enabled?: boolean;
};

export type CustomToolResource = {
  name: string;
  version: string;
  value: CustomToolConfig;
};

export type CustomToolResourcePage = {
  items: Array<CustomToolResource>;
  next_page_token: string;
};

export type CustomToolWritten = {
  name: string;
  version: string;
  value: CustomToolConfig;
  revision: number;
  warnings: Array<string>;
};

export type DecisionStep = {
  step: string;
  effect: string;
  detail: string;
  source: Array<string>;
};

export type DeliveryOffer = {
  delivery?: LeasedDelivery;
};

export type DenyGroupState = {
  group: string;
  denied: boolean;
  tier: string;
};

export type DenyGroupStates = {
  items: Array<DenyGroupState>;
};

export type DiagnosisReport = {
  findings: Array<Finding>;
};

export type EffectiveSettings = {
  tool: string;
  tier: string;
  value: Record<string, unknown>;
  schema: Record<string, unknown>;
};

export type EffectiveSettingsList = {
  items: Array<EffectiveSettings>;
};

export type EncryptionKeyUse = {
  key_id: string;
  values: number;
};

export type ErasedPart = {
  what: string;
  count?: number;
};

export type Erasure = {
  id: string;
  at: string;
  by: string;
  key_id: string;
  complete: boolean;
  removed: Array<ErasedPart>;
};

export type ErasureBody = {
  user_id: string;
};

export type ErasurePage = {
  items: Array<Erasure>;
  next_page_token: string;
};

export type ErrorReply = {
  error: {
    code: "bad_request" | "unauthenticated" | "unknown_agent" | "unknown_tool" | "not_found" | "invalid_arguments" | "denied" | "rate_limited" | "quota_exceeded" | "conflict" | "too_large" | "overloaded" | "timeout" | "cancelled" | "tool_failed" | "unavailable" | "outcome_unknown" | "internal";
    message: string;
    retry_after_ms?: number;
  };
};

export type ExplainedStep = {
  step: string;
  effect: string;
  detail: string;
  path: string;
  origin: string;
};

export type Explanation = {
  revision: number;
  items: Array<ToolExplanation>;
};

export type ExportedConfig = {
  revision: number;
  document: Record<string, unknown>;
};

export type Finding = {
  check: string;
  state: string;
  message: string;
  advice: string;
  services: Array<string>;
};

export type FinishRunRequest = {
  run_id?: string;
  lease?: string;
  result?: string;
  error?: unknown;
  files?: Array<string>;
};

export type FinishedRun = {
  state: string;
};

export type GraphEntityIdsInput = {
  ids?: Array<string>;
};

export type GraphRecordsInput = {
  records?: Array<Record<string, unknown>>;
};

export type HistoryEntry = {
  revision: number;
  tenant: string;
  at: string;
  actor: string;
  key_id: string;
  cause: string;
  changes: Array<ConfigChange>;
  changes_omitted: number;
};

export type HistoryPage = {
  items: Array<HistoryEntry>;
  next_page_token: string;
};

export type HookConfig = {
  name: string;
  event?: "PreToolUse";
  tools?: Array<string>;
  url?: string;
  headers?: Record<string, string | {
    kind?: "sensitive" | "value";
    value: string;
  }>;
  subject?: string;
  timeout_ms?: number;
  enabled?: boolean;
};

export type HookResource = {
  name: string;
  version: string;
  value: HookConfig;
};

export type HookResourcePage = {
  items: Array<HookResource>;
  next_page_token: string;
};

export type HookWritten = {
  name: string;
  version: string;
  value: HookConfig;
  revision: number;
  warnings: Array<string>;
};

export type InstallationStatus = {
  services: Array<ServicePresence>;
  trace_url: string;
};

export type KeyBody = {
  name: string;
  kind?: "admin" | "agent" | "approver";
  agent_ids?: Array<string>;
};

export type KeyInfo = {
  id: string;
  name: string;
  kind: string;
  agent_ids: Array<string>;
  created_at: string;
  created_by: string;
  revoked_at: string;
};

export type KeyPage = {
  items: Array<KeyInfo>;
  next_page_token: string;
};

export type LeasedDelivery = {
  delivery_id: string;
  lease: string;
  lease_ms: number;
  channel: string;
  chat_id: string;
  text: string;
  media: Array<Media>;
  agent_id: string;
  user_id: string;
  attempt: number;
  traceparent?: string;
};

export type LeasedRun = {
  run_id: string;
  lease: string;
  lease_ms: number;
  kind: string;
  message: string;
  model?: string;
  max_iterations: number;
  context: CallContext;
  attempt: number;
  media: Array<Media>;
  traceparent?: string;
};

export type LinkConfig = {
  source: string;
  target: string;
  direction?: "outbound" | "inbound" | "bidirectional";
  max_concurrent?: number;
  status?: "active" | "disabled";
  description?: string;
};

export type LinkResource = {
  name: string;
  version: string;
  value: LinkConfig;
};

export type LinkResourcePage = {
  items: Array<LinkResource>;
  next_page_token: string;
};

export type LinkWritten = {
  name: string;
  version: string;
  value: LinkConfig;
  revision: number;
  warnings: Array<string>;
};

export type ListToolsRequest = {
  context?: CallContextInput;
  page_token?: string;
};

export type ListedTool = {
  name: string;
  description: string;
  parameters: Record<string, unknown>;
  capability: string;
  groups: Array<string>;
};

export type ListedVaultNote = {
  doc_id: string;
  path: string;
  title: string;
  type: string;
  digest: string;
};

export type McpAcceptBody = {
  tool?: string;
  digest?: string;
};

export type McpAccepted = {
  tools: Array<string>;
};

export type McpAccessBody = {
  tool_allow?: Array<string>;
  server: string;
  user_id?: string;
  agent_id?: string;
  reason?: string;
};

export type McpAccessPage = {
  items: Array<McpAccessRequest>;
  next_page_token: string;
};

export type McpAccessRequest = {
  id: string;
  server: string;
  scope: string;
  user_id: string;
  agent_id: string;
  tool_allow: Array<string>;
  reason: string;
  status: string;
  requested_at: string;
  reviewed_by: string;
  reviewed_at: string;
  note: string;
};

export type McpAgentGrantConfig = {
  tool_allow?: Array<string>;
  tool_deny?: Array<string>;
  enabled?: boolean;
};

export type McpAgentGrantResource = {
  name: string;
  version: string;
  value: McpAgentGrantConfig;
};

export type McpAgentGrantResourcePage = {
  items: Array<McpAgentGrantResource>;
  next_page_token: string;
};

export type McpAgentGrantWritten = {
  name: string;
  version: string;
  value: McpAgentGrantConfig;
  revision: number;
  warnings: Array<string>;
};

export type McpChangePage = {
  items: Array<McpTool>;
  next_page_token: string;
};

export type McpDefinition = {
  description: string;
  parameters: Record<string, unknown>;
  output_schema?: Record<string, unknown>;
  digest: string;
};

export type McpRefreshBody = {
  user_id?: string;
};

export type McpReviewBody = {
  tool_allow?: Array<string>;
  note?: string;
};

export type McpServerConfig = {
  transport: "stdio" | "sse" | "streamable-http";
  command?: string;
  args?: Array<string>;
  env?: Record<string, string | {
    kind?: "sensitive" | "value";
    value: string;
  }>;
  url?: string;
  headers?: Record<string, string | {
    kind?: "sensitive" | "value";
    value: string;
  }>;
  oauth?: {
    token_url: string;
    client_id: string;
    client_secret: string;
    scope?: string;
  };
  scope?: "user" | "session" | "tenant";
  require_user_credentials?: boolean;
  tool_prefix?: string;
  timeout_sec?: number;
  max_timeout_sec?: number;
  pin?: boolean;
  keep_fields?: Array<string>;
  agent_grants?: Record<string, {
    tool_allow?: Array<string>;
    tool_deny?: Array<string>;
    enabled?: boolean;
  }>;
  user_grants?: Record<string, {
    tool_allow?: Array<string>;
    tool_deny?: Array<string>;
    enabled?: boolean;
  }>;
  enabled?: boolean;
};

export type McpServerHealth = {
  name: string;
  transport: string;
  state: string;
  reason: string;
  since: string;
  failures: number;
  protocol_version: string;
  tool_count: number;
  held: Array<string>;
  skipped: Array<McpSkippedTool>;
  grant_count: number;
  user_connections: number;
};

export type McpServerList = {
  items: Array<McpServerHealth>;
  warnings: Array<string>;
};

export type McpServerResource = {
  name: string;
  version: string;
  value: McpServerConfig;
};

export type McpServerResourcePage = {
  items: Array<McpServerResource>;
  next_page_token: string;
};

export type McpServerWritten = {
  name: string;
  version: string;
  value: McpServerConfig;
  revision: number;
  warnings: Array<string>;
};

export type McpSkippedTool = {
  tool: string;
  reason: string;
};

export type McpTool = {
  tool: string;
  name: string;
  prefix: string;
  status: string;
  definition: McpDefinition;
  proposed?: McpDefinition;
};

export type McpUserGrantConfig = {
  tool_allow?: Array<string>;
  tool_deny?: Array<string>;
  enabled?: boolean;
};

export type McpUserGrantResource = {
  name: string;
  version: string;
  value: McpUserGrantConfig;
};

export type McpUserGrantResourcePage = {
  items: Array<McpUserGrantResource>;
  next_page_token: string;
};

export type McpUserGrantWritten = {
  name: string;
  version: string;
  value: McpUserGrantConfig;
  revision: number;
  warnings: Array<string>;
};

export type Media = {
  path: string;
  mime_type: string;
  size: number;
};

export type PlatformConfig = {
  tools?: {
    profile?: "full" | "coding" | "messaging" | "minimal";
    allow?: Array<string>;
    deny?: Array<string>;
    also_allow?: Array<string>;
    forbid?: Array<string>;
    by_provider?: Record<string, {
      profile?: "full" | "coding" | "messaging" | "minimal";
      allow?: Array<string>;
      deny?: Array<string>;
      also_allow?: Array<string>;
    }>;
    by_group?: Record<string, {
      profile?: "full" | "coding" | "messaging" | "minimal";
      allow?: Array<string>;
      deny?: Array<string>;
      also_allow?: Array<string>;
    }>;
    rules?: Array<{
      name: string;
      tools?: Array<string>;
      when?: string;
      verdict: "allow" | "ask" | "deny";
      reason?: string;
    }>;
    exec_approval?: {
      security?: "deny" | "allowlist" | "full";
      ask?: "off" | "on-miss" | "always";
      allowlist?: Array<string>;
    };
    command_keyword_allowlist?: Array<{
      id: string;
      command: string;
      subcommands?: Array<string>;
      args?: Array<string>;
      arg_positions?: Array<number>;
      keywords: Array<string>;
      reason?: string;
      enabled?: boolean;
    }>;
    wait?: {
      min_ms?: number;
      max_ms?: number;
    };
    tool_call_prefix?: string;
    rate_limit_per_hour?: number;
    tenant_rate_limit_per_hour?: number;
    max_concurrent_calls?: number;
    approval_ttl_hours?: number;
    shell_deny_groups?: Record<string, boolean>;
    document_parser?: {
      local_first?: boolean;
      max_pages?: number;
      timeout_sec?: number;
      min_text_len?: number;
    };
    scrub_credentials?: true;
  };
  settings?: Record<string, Record<string, unknown>>;
  sandbox?: {
    backend?: "landlock" | "docker" | "host";
    network_enabled?: boolean;
    read_paths?: Array<string>;
    workspace_access?: "rw" | "ro" | "none";
    memory_mb?: number;
    max_processes?: number;
    max_output_bytes?: number;
    env?: Record<string, string>;
    image?: string;
    scope?: "session" | "agent" | "shared";
    cpus?: number;
    timeout_sec?: number;
    read_only_root?: boolean;
    tmpfs_size_mb?: number;
    user?: string;
    setup_command?: string;
    idle_hours?: number;
    max_age_days?: number;
    prune_interval_min?: number;
  };
  quotas?: {
    disk_mb?: number;
    workspace_disk_mb?: number;
    journal_mb_per_day?: number;
    sandbox_memory_mb?: number;
  };
  subagents?: {
    max_concurrent?: number;
    max_spawn_depth?: number;
    max_children_per_agent?: number;
    archive_after_minutes?: number;
    max_iterations?: number;
    max_retries?: number;
    model?: string;
  };
  cron?: {
    default_timezone?: string;
    max_retries?: number;
  };
  memory?: {
    enabled?: boolean;
    max_chunk_len?: number;
    chunk_overlap?: number;
    max_results?: number;
    vector_weight?: number;
    text_weight?: number;
    min_score?: number;
    embedding_provider?: string;
    embedding_model?: string;
    embedding_api_base?: string;
  };
  mcp?: {
    search_threshold?: number;
  };
  network?: {
    allow_private?: Array<string>;
  };
  providers?: Record<string, {
    base_url?: string;
    embedding_batch_size?: number;
  }>;
  scrub_values?: Array<string>;
  journal?: {
    retention_days?: number;
    session_retention_days?: number;
  };
};

export type PlatformResource = {
  name: string;
  version: string;
  value: PlatformConfig;
};

export type PlatformResourcePage = {
  items: Array<PlatformResource>;
  next_page_token: string;
};

export type PlatformSettingsConfig = Record<string, unknown>;

export type PlatformSettingsResource = {
  name: string;
  version: string;
  value: PlatformSettingsConfig;
};

export type PlatformSettingsResourcePage = {
  items: Array<PlatformSettingsResource>;
  next_page_token: string;
};

export type PlatformSettingsWritten = {
  name: string;
  version: string;
  value: PlatformSettingsConfig;
  revision: number;
  warnings: Array<string>;
};

export type PlatformWritten = {
  name: string;
  version: string;
  value: PlatformConfig;
  revision: number;
  warnings: Array<string>;
};

export type Progress = {
  message: string;
  done?: number;
  total?: number;
};

export type PromptFile = {
  name: string;
  content: string;
  scope: string;
  truncated: boolean;
};

export type PromptFiles = {
  files: Array<PromptFile>;
};

export type ProviderStatus = {
  tool: string;
  provider: string;
  model: string;
  base_url: string;
  state: string;
  detail: string;
  latency_ms?: number;
};

export type ProviderTestBody = {
  agent_id?: string;
  providers: Array<string>;
};

export type ProvidersReport = {
  providers: Array<ProviderStatus>;
};

export type RekeyReport = {
  resealed: number;
  keys: Array<EncryptionKeyUse>;
};

export type Removal = {
  revision: number;
};

export type RemovedKnowledge = {
  removed: number;
};

export type RenewRunRequest = {
  run_id?: string;
  lease?: string;
};

export type RollbackBody = {
  revision: number;
  tenant?: string;
  dry_run?: boolean;
  if_revision?: number;
};

export type RuleConfig = {
  name: string;
  tools?: Array<string>;
  when?: string;
  verdict: "allow" | "ask" | "deny";
  reason?: string;
};

export type RuleResource = {
  name: string;
  version: string;
  value: RuleConfig;
};

export type RuleResourcePage = {
  items: Array<RuleResource>;
  next_page_token: string;
};

export type RuleWritten = {
  name: string;
  version: string;
  value: RuleConfig;
  revision: number;
  warnings: Array<string>;
};

export type RulingBody = {
  reason?: string;
  wait_ms?: number;
};

export type RunOffer = {
  run?: LeasedRun;
};

export type RunRecord = {
  run_id: string;
  kind: string;
  state: string;
  cause: string;
  agent_id: string;
  user_id: string;
  session_key: string;
  label: string;
  reference: string;
  parent_run_id: string;
  depth: number;
  attempt: number;
  message: string;
  result: string;
  error: string;
  media: Array<Media>;
  queued_at: string;
  ended_at: string;
  archived: boolean;
};

export type RunRecords = {
  items: Array<RunRecord>;
  next_page_token: string;
};

export type RunRenewal = {
  cancelled: boolean;
  lease_ms: number;
};

export type SavedGraphRecords = {
  entities: number;
  relations: number;
};

export type SavedSkillUpload = {
  skill: SkillSummary;
  outcome: string;
};

export type SavedVaultNote = {
  doc_id: string;
  path: string;
  outcome: string;
  warning: string;
};

export type SavedVaultNotes = {
  documents: Array<SavedVaultNote>;
};

export type ScheduleDetail = {
  schedule: ScheduleRecord;
  runs: Array<ScheduleLogEntry>;
};

export type ScheduleLogEntry = {
  run_id: string;
  status: string;
  fired_at: string;
  ended_at: string;
  attempts: number;
  result: string;
  error: string;
};

export type ScheduleRecord = {
  schedule_id: string;
  kind: string;
  name: string;
  agent_id: string;
  user_id: string;
  enabled: boolean;
  removed: boolean;
  schedule: string;
  message: string;
  channel: string;
  chat_id: string;
  next_run_at: string;
  last_run_at: string;
  last_status: string;
  run_count: number;
  run_id: string;
};

export type ScheduleRecords = {
  items: Array<ScheduleRecord>;
  next_page_token: string;
};

export type SecretBody = {
  value: string;
};

export type SecretConfig = string;

export type SecretResource = {
  name: string;
  version: string;
  value: SecretConfig;
};

export type SecretResourcePage = {
  items: Array<SecretResource>;
  next_page_token: string;
};

export type SecretWritten = {
  name: string;
  version: string;
  value: SecretConfig;
  revision: number;
  warnings: Array<string>;
};

export type SecureCliConfig = {
  binary_name: string;
  binary_path?: string;
  preset?: "gh" | "gcloud" | "aws" | "kubectl" | "terraform" | "git";
  adapter_name?: string;
  description?: string;
  helpers?: Array<string>;
  workspace_code?: "never" | "ask" | "allow";
  env?: Record<string, string | {
    kind?: "sensitive" | "value";
    value: string;
  }>;
  deny_args?: Array<string>;
  deny_verbose?: Array<string>;
  timeout_seconds?: number;
  tips?: string;
  is_global?: boolean;
  grants?: Array<string | {
    agent_id: string;
    enabled?: boolean;
    env?: Record<string, string | {
      kind?: "sensitive" | "value";
      value: string;
    }>;
    deny_args?: Array<string>;
    deny_verbose?: Array<string>;
    timeout_seconds?: number;
    tips?: string;
  }>;
  enabled?: boolean;
};

export type SecureCliResource = {
  name: string;
  version: string;
  value: SecureCliConfig;
};

export type SecureCliResourcePage = {
  items: Array<SecureCliResource>;
  next_page_token: string;
};

export type SecureCliWritten = {
  name: string;
  version: string;
  value: SecureCliConfig;
  revision: number;
  warnings: Array<string>;
};

export type ServicePresence = {
  name: string;
  replicas: number;
  versions: Array<string>;
};

export type SessionMessageInput = {
  role?: string;
  content?: unknown;
};

export type SessionUsageInput = {
  input_tokens?: number;
  output_tokens?: number;
  compactions?: number;
};

export type SimulatedChange = {
  agent_id: string;
  tool: string;
  before: string;
  after: string;
  calls: number;
  examples: Array<SimulatedExample>;
};

export type SimulatedExample = {
  record_id: string;
  call_id: string;
  at: string;
  args: string;
  reason: string;
};

export type SimulationBody = {
  document?: Record<string, unknown>;
  text?: string;
  packed?: string;
  prune?: boolean;
  since?: string;
  until?: string;
  page_token?: string;
};

export type SimulationCounts = {
  calls: number;
  unchanged: number;
  newly_denied: number;
  newly_allowed: number;
  newly_held: number;
  redacted: number;
  erased: number;
  never_judged: number;
};

export type SimulationPage = {
  counts: SimulationCounts;
  changes: Array<SimulatedChange>;
  warnings: Array<string>;
  calls_expected?: number;
  next_page_token: string;
};

export type SkillFileBytes = {
  path: string;
  content_base64: string;
  executable: boolean;
};

export type SkillFileBytesInput = {
  path?: string;
  content_base64?: string;
  executable?: boolean;
};

export type SkillPage = {
  items: Array<SkillSummary>;
  next_page_token: string;
};

export type SkillSummary = {
  slug: string;
  name: string;
  description: string;
  version: number;
  visibility: string;
  grants: Array<string>;
  published_by: string;
};

export type SkillUploadInput = {
  files?: Array<SkillFileBytesInput>;
  visibility?: string;
  grants?: Array<string>;
};

export type SkillVersion = {
  skill: SkillSummary;
  version: number;
  files: Array<SkillFileBytes>;
};

export type TaskComment = {
  type: string;
  by: string;
  at: string;
  text: string;
};

export type TaskDetail = {
  task: TaskRecord;
  comments: Array<TaskComment>;
  attachments: Array<string>;
  history: Array<TaskHistoryEntry>;
  has_more_history: boolean;
};

export type TaskHistoryEntry = {
  version: number;
  event: string;
  by: string;
  at: string;
  status: string;
  detail: string;
  record_id: string;
};

export type TaskRecord = {
  task_id: string;
  team: string;
  subject: string;
  status: string;
  owner: string;
  priority: number;
  task_type: string;
  require_approval: boolean;
  blocked_by: Array<string>;
  depends_on: Array<string>;
  percent: number;
  description: string;
  result: string;
  reason: string;
  question: string;
  run_id: string;
  created_by: string;
  created_at: string;
  updated_at: string;
};

export type TaskRecords = {
  items: Array<TaskRecord>;
  next_page_token: string;
};

export type TaskSteering = {
  assignee?: string;
  text?: string;
};

export type TeamConfig = {
  lead: string;
  members?: Array<string>;
  description?: string;
  member_requests?: {
    enabled?: boolean;
  };
  blocker_escalation?: {
    enabled?: boolean;
  };
  followup_interval_minutes?: number;
  followup_max_reminders?: number;
};

export type TeamResource = {
  name: string;
  version: string;
  value: TeamConfig;
};

export type TeamResourcePage = {
  items: Array<TeamResource>;
  next_page_token: string;
};

export type TeamWritten = {
  name: string;
  version: string;
  value: TeamConfig;
  revision: number;
  warnings: Array<string>;
};

export type TenantConfig = {
  tools?: {
    profile?: "full" | "coding" | "messaging" | "minimal";
    allow?: Array<string>;
    deny?: Array<string>;
    also_allow?: Array<string>;
    forbid?: Array<string>;
    by_provider?: Record<string, {
      profile?: "full" | "coding" | "messaging" | "minimal";
      allow?: Array<string>;
      deny?: Array<string>;
      also_allow?: Array<string>;
    }>;
    by_group?: Record<string, {
      profile?: "full" | "coding" | "messaging" | "minimal";
      allow?: Array<string>;
      deny?: Array<string>;
      also_allow?: Array<string>;
    }>;
    rules?: Array<{
      name: string;
      tools?: Array<string>;
      when?: string;
      verdict: "allow" | "ask" | "deny";
      reason?: string;
    }>;
    exec_approval?: {
      security?: "deny" | "allowlist" | "full";
      ask?: "off" | "on-miss" | "always";
      allowlist?: Array<string>;
    };
    command_keyword_allowlist?: Array<{
      id: string;
      command: string;
      subcommands?: Array<string>;
      args?: Array<string>;
      arg_positions?: Array<number>;
      keywords: Array<string>;
      reason?: string;
      enabled?: boolean;
    }>;
    wait?: {
      min_ms?: number;
      max_ms?: number;
    };
    tool_call_prefix?: string;
    rate_limit_per_hour?: number;
    tenant_rate_limit_per_hour?: number;
    max_concurrent_calls?: number;
    approval_ttl_hours?: number;
    shell_deny_groups?: Record<string, boolean>;
    document_parser?: {
      local_first?: boolean;
      max_pages?: number;
      timeout_sec?: number;
      min_text_len?: number;
    };
    scrub_credentials?: true;
  };
  settings?: Record<string, Record<string, unknown>>;
  sandbox?: {
    backend?: "landlock" | "docker" | "host";
    network_enabled?: boolean;
    read_paths?: Array<string>;
    workspace_access?: "rw" | "ro" | "none";
    memory_mb?: number;
    max_processes?: number;
    max_output_bytes?: number;
    env?: Record<string, string>;
    image?: string;
    scope?: "session" | "agent" | "shared";
    cpus?: number;
    timeout_sec?: number;
    read_only_root?: boolean;
    tmpfs_size_mb?: number;
    user?: string;
    setup_command?: string;
    idle_hours?: number;
    max_age_days?: number;
    prune_interval_min?: number;
  };
  quotas?: {
    disk_mb?: number;
    workspace_disk_mb?: number;
    journal_mb_per_day?: number;
    sandbox_memory_mb?: number;
  };
  subagents?: {
    max_concurrent?: number;
    max_spawn_depth?: number;
    max_children_per_agent?: number;
    archive_after_minutes?: number;
    max_iterations?: number;
    max_retries?: number;
    model?: string;
  };
  cron?: {
    default_timezone?: string;
    max_retries?: number;
  };
  memory?: {
    enabled?: boolean;
    max_chunk_len?: number;
    chunk_overlap?: number;
    max_results?: number;
    vector_weight?: number;
    text_weight?: number;
    min_score?: number;
    embedding_provider?: string;
    embedding_model?: string;
    embedding_api_base?: string;
  };
  mcp?: {
    search_threshold?: number;
  };
  network?: {
    allow_private?: Array<string>;
  };
  providers?: Record<string, {
    base_url?: string;
    embedding_batch_size?: number;
  }>;
  scrub_values?: Array<string>;
  enabled?: boolean;
  description?: string;
  secrets?: Record<string, string>;
  hooks?: Array<{
    name: string;
    event?: "PreToolUse";
    tools?: Array<string>;
    url?: string;
    headers?: Record<string, string | {
      kind?: "sensitive" | "value";
      value: string;
    }>;
    subject?: string;
    timeout_ms?: number;
    enabled?: boolean;
  }>;
  agents?: Record<string, {
    enabled?: boolean;
    description?: string;
    type?: "open" | "predefined";
    tools?: {
      profile?: "full" | "coding" | "messaging" | "minimal";
      allow?: Array<string>;
      deny?: Array<string>;
      also_allow?: Array<string>;
      forbid?: Array<string>;
      by_provider?: Record<string, {
        profile?: "full" | "coding" | "messaging" | "minimal";
        allow?: Array<string>;
        deny?: Array<string>;
        also_allow?: Array<string>;
      }>;
      by_group?: Record<string, {
        profile?: "full" | "coding" | "messaging" | "minimal";
        allow?: Array<string>;
        deny?: Array<string>;
        also_allow?: Array<string>;
      }>;
      rules?: Array<{
        name: string;
        tools?: Array<string>;
        when?: string;
        verdict: "allow" | "ask" | "deny";
        reason?: string;
      }>;
      exec_approval?: {
        security?: "deny" | "allowlist" | "full";
        ask?: "off" | "on-miss" | "always";
        allowlist?: Array<string>;
      };
      command_keyword_allowlist?: Array<{
        id: string;
        command: string;
        subcommands?: Array<string>;
        args?: Array<string>;
        arg_positions?: Array<number>;
        keywords: Array<string>;
        reason?: string;
        enabled?: boolean;
      }>;
      wait?: {
        min_ms?: number;
        max_ms?: number;
      };
      tool_call_prefix?: string;
    };
    settings?: Record<string, Record<string, unknown>>;
    shell_deny_groups?: Record<string, boolean>;
    sandbox?: {
      backend?: "landlock" | "docker" | "host";
      network_enabled?: boolean;
      read_paths?: Array<string>;
      workspace_access?: "rw" | "ro" | "none";
      memory_mb?: number;
      max_processes?: number;
      max_output_bytes?: number;
      env?: Record<string, string>;
      image?: string;
      scope?: "session" | "agent" | "shared";
      cpus?: number;
      timeout_sec?: number;
      read_only_root?: boolean;
      tmpfs_size_mb?: number;
      user?: string;
      setup_command?: string;
      idle_hours?: number;
      max_age_days?: number;
      prune_interval_min?: number;
    };
    subagents?: {
      max_concurrent?: number;
      max_spawn_depth?: number;
      max_children_per_agent?: number;
      archive_after_minutes?: number;
      max_iterations?: number;
      max_retries?: number;
      model?: string;
    };
    memory?: {
      enabled?: boolean;
      max_chunk_len?: number;
      chunk_overlap?: number;
      max_results?: number;
      vector_weight?: number;
      text_weight?: number;
      min_score?: number;
      embedding_provider?: string;
      embedding_model?: string;
      embedding_api_base?: string;
    };
    context_files?: Record<string, string>;
    self_evolve?: boolean;
    skill_evolve?: boolean;
    tts_voice_id?: string;
    tts_model_id?: string;
  }>;
  custom_tools?: Array<{
    name: string;
    agent_id?: string;
    description: string;
    parameters: Record<string, unknown>;
    command: string;
    working_dir?: string;
    capability?: "read-only" | "mutating";
    timeout_seconds?: number;
    env?: Record<string, string | {
      kind?: "sensitive" | "value";
      value: string;
    }>;
    enabled?: boolean;
  }>;
  secure_cli?: Array<{
    binary_name: string;
    binary_path?: string;
    preset?: "gh" | "gcloud" | "aws" | "kubectl" | "terraform" | "git";
    adapter_name?: string;
    description?: string;
    helpers?: Array<string>;
    workspace_code?: "never" | "ask" | "allow";
    env?: Record<string, string | {
      kind?: "sensitive" | "value";
      value: string;
    }>;
    deny_args?: Array<string>;
    deny_verbose?: Array<string>;
    timeout_seconds?: number;
    tips?: string;
    is_global?: boolean;
    grants?: Array<string | {
      agent_id: string;
      enabled?: boolean;
      env?: Record<string, string | {
        kind?: "sensitive" | "value";
        value: string;
      }>;
      deny_args?: Array<string>;
      deny_verbose?: Array<string>;
      timeout_seconds?: number;
      tips?: string;
    }>;
    enabled?: boolean;
  }>;
  mcp_servers?: Record<string, {
    transport: "stdio" | "sse" | "streamable-http";
    command?: string;
    args?: Array<string>;
    env?: Record<string, string | {
      kind?: "sensitive" | "value";
      value: string;
    }>;
    url?: string;
    headers?: Record<string, string | {
      kind?: "sensitive" | "value";
      value: string;
    }>;
    oauth?: {
      token_url: string;
      client_id: string;
      client_secret: string;
      scope?: string;
    };
    scope?: "user" | "session" | "tenant";
    require_user_credentials?: boolean;
    tool_prefix?: string;
    timeout_sec?: number;
    max_timeout_sec?: number;
    pin?: boolean;
    keep_fields?: Array<string>;
    agent_grants?: Record<string, {
      tool_allow?: Array<string>;
      tool_deny?: Array<string>;
      enabled?: boolean;
    }>;
    user_grants?: Record<string, {
      tool_allow?: Array<string>;
      tool_deny?: Array<string>;
      enabled?: boolean;
    }>;
    enabled?: boolean;
  }>;
  teams?: Record<string, {
    lead: string;
    members?: Array<string>;
    description?: string;
    member_requests?: {
      enabled?: boolean;
    };
    blocker_escalation?: {
      enabled?: boolean;
    };
    followup_interval_minutes?: number;
    followup_max_reminders?: number;
  }>;
  links?: Array<{
    source: string;
    target: string;
    direction?: "outbound" | "inbound" | "bidirectional";
    max_concurrent?: number;
    status?: "active" | "disabled";
    description?: string;
  }>;
};

export type TenantPage = {
  items: Array<TenantSummary>;
  next_page_token: string;
};

export type TenantResource = {
  name: string;
  version: string;
  value: TenantConfig;
};

export type TenantResourcePage = {
  items: Array<TenantResource>;
  next_page_token: string;
};

export type TenantSettingsConfig = Record<string, unknown>;

export type TenantSettingsResource = {
  name: string;
  version: string;
  value: TenantSettingsConfig;
};

export type TenantSettingsResourcePage = {
  items: Array<TenantSettingsResource>;
  next_page_token: string;
};

export type TenantSettingsWritten = {
  name: string;
  version: string;
  value: TenantSettingsConfig;
  revision: number;
  warnings: Array<string>;
};

export type TenantSummary = {
  name: string;
  enabled: boolean;
  description: string;
  revision: number;
  agent_count: number;
};

export type TenantWritten = {
  name: string;
  version: string;
  value: TenantConfig;
  revision: number;
  warnings: Array<string>;
};

export type ToolActivity = {
  tool: string;
  ok: number;
  failed: number;
  refused: number;
};

export type ToolExplanation = {
  tool: string;
  available: boolean;
  decisive: ExplainedStep;
  steps: Array<ExplainedStep>;
};

export type ToolList = {
  tools: Array<ListedTool>;
  next_page_token: string;
};

export type UploadedFile = {
  path: string;
  size: number;
};

export type UserCredential = {
  credential_type?: "env" | "pat" | "ssh_key";
  token?: string;
  key?: string;
  host_scope?: string;
  env?: Record<string, string>;
  headers?: Record<string, string>;
};

export type UserCredentialInfo = {
  user_id: string;
  credential_type: string;
  host_scope: string;
  names: Array<string>;
  updated_at: string;
  version: string;
};

export type UserCredentialPage = {
  items: Array<UserCredentialInfo>;
  next_page_token: string;
};

export type VaultNoteInput = {
  path?: string;
  content?: string;
  title?: string;
  type?: string;
};

export type VaultNotesInput = {
  documents?: Array<VaultNoteInput>;
};

export type VaultPage = {
  items: Array<ListedVaultNote>;
  next_page_token: string;
};

export type VaultPathsInput = {
  paths?: Array<string>;
};

/** `~` stands for /v1/admin/tenants/{tenant}. */
export interface Routes {
  'DELETE /v1/admin/platform/settings/{tool}': {
    input: {
      tool: string;
      if_revision?: number;
      "if-match"?: string;
    };
    reply: Removal;
  };
  'DELETE ~': {
    input: {
      if_revision?: number;
      "if-match"?: string;
    };
    reply: Removal;
  };
  'DELETE ~/agents/{agent}': {
    input: {
      agent: string;
      if_revision?: number;
      "if-match"?: string;
    };
    reply: Removal;
  };
  'DELETE ~/agents/{agent}/settings/{tool}': {
    input: {
      agent: string;
      tool: string;
      if_revision?: number;
      "if-match"?: string;
    };
    reply: Removal;
  };
  'DELETE ~/custom-tools/{name}': {
    input: {
      name: string;
      if_revision?: number;
      "if-match"?: string;
    };
    reply: Removal;
  };
  'DELETE ~/hooks/{name}': {
    input: {
      name: string;
      if_revision?: number;
      "if-match"?: string;
    };
    reply: Removal;
  };
  'DELETE ~/keys/{id}': {
    input: {
      id: string;
    };
    reply: KeyInfo;
  };
  'DELETE ~/links/{source}/{target}': {
    input: {
      source: string;
      target: string;
      if_revision?: number;
      "if-match"?: string;
    };
    reply: Removal;
  };
  'DELETE ~/mcp-servers/{server}': {
    input: {
      server: string;
      if_revision?: number;
      "if-match"?: string;
    };
    reply: Removal;
  };
  'DELETE ~/mcp-servers/{server}/agent-grants/{agent}': {
    input: {
      server: string;
      agent: string;
      if_revision?: number;
      "if-match"?: string;
    };
    reply: Removal;
  };
  'DELETE ~/mcp-servers/{server}/credentials/{user}': {
    input: {
      server: string;
      user: string;
      host_scope?: string;
      "if-match"?: string;
    };
    reply: AdminDone;
  };
  'DELETE ~/mcp-servers/{server}/user-grants/{user}': {
    input: {
      server: string;
      user: string;
      if_revision?: number;
      "if-match"?: string;
    };
    reply: Removal;
  };
  'DELETE ~/rules/{name}': {
    input: {
      name: string;
      if_revision?: number;
      "if-match"?: string;
    };
    reply: Removal;
  };
  'DELETE ~/secrets/{name}': {
    input: {
      name: string;
      if_revision?: number;
      "if-match"?: string;
    };
    reply: Removal;
  };
  'DELETE ~/secure-cli/{name}': {
    input: {
      name: string;
      if_revision?: number;
      "if-match"?: string;
    };
    reply: Removal;
  };
  'DELETE ~/secure-cli/{name}/credentials/{user}': {
    input: {
      name: string;
      user: string;
      host_scope?: string;
      "if-match"?: string;
    };
    reply: AdminDone;
  };
  'DELETE ~/settings/{tool}': {
    input: {
      tool: string;
      if_revision?: number;
      "if-match"?: string;
    };
    reply: Removal;
  };
  'DELETE ~/skills/{slug}': {
    input: {
      slug: string;
    };
    reply: RemovedKnowledge;
  };
  'DELETE ~/teams/{name}': {
    input: {
      name: string;
      if_revision?: number;
      "if-match"?: string;
    };
    reply: Removal;
  };
  'GET /v1/admin/diagnosis': {
    input: Record<never, never>;
    reply: DiagnosisReport;
  };
  'GET /v1/admin/export': {
    input: {
      tenant?: string;
    };
    reply: ExportedConfig;
  };
  'GET /v1/admin/history': {
    input: {
      page_token?: string;
      page_size?: number;
      tenant?: string;
    };
    reply: HistoryPage;
  };
  'GET /v1/admin/platform': {
    input: Record<never, never>;
    reply: PlatformResource;
  };
  'GET /v1/admin/platform/settings': {
    input: {
      page_token?: string;
      page_size?: number;
    };
    reply: PlatformSettingsResourcePage;
  };
  'GET /v1/admin/platform/settings/{tool}': {
    input: {
      tool: string;
    };
    reply: PlatformSettingsResource;
  };
  'GET /v1/admin/status': {
    input: Record<never, never>;
    reply: InstallationStatus;
  };
  'GET /v1/admin/tenants': {
    input: {
      page_token?: string;
      page_size?: number;
    };
    reply: TenantPage;
  };
  'GET /v1/admin/whoami': {
    input: Record<never, never>;
    reply: Actor;
  };
  'GET /v1/files/{path}': {
    input: {
      path: string;
      user_id?: string;
      agent_id: string;
    };
    reply: unknown;
  };
  'GET ~': {
    input: Record<never, never>;
    reply: TenantResource;
  };
  'GET ~/activity': {
    input: {
      range?: "1h" | "6h" | "24h" | "7d" | "30d";
    };
    reply: Activity;
  };
  'GET ~/agents': {
    input: {
      page_token?: string;
      page_size?: number;
    };
    reply: AgentResourcePage;
  };
  'GET ~/agents/{agent}': {
    input: {
      agent: string;
    };
    reply: AgentResource;
  };
  'GET ~/agents/{agent}/explain': {
    input: {
      agent: string;
      tool?: string;
      provider?: string;
      group_id?: string;
      channel?: string;
      user_id?: string;
    };
    reply: Explanation;
  };
  'GET ~/agents/{agent}/settings': {
    input: {
      agent: string;
      page_token?: string;
      page_size?: number;
    };
    reply: AgentSettingsResourcePage;
  };
  'GET ~/agents/{agent}/settings/{tool}': {
    input: {
      agent: string;
      tool: string;
    };
    reply: AgentSettingsResource;
  };
  'GET ~/approvals': {
    input: {
      page_token?: string;
      page_size?: number;
    };
    reply: CallDetailPage;
  };
  'GET ~/audit/export': {
    input: {
      format?: "jsonl" | "csv";
      since?: string;
      until?: string;
    };
    reply: unknown;
  };
  'GET ~/audit/head': {
    input: Record<never, never>;
    reply: AuditHead;
  };
  'GET ~/audit/verify': {
    input: {
      head?: string;
      page_token?: string;
    };
    reply: AuditPage;
  };
  'GET ~/calls': {
    input: {
      page_token?: string;
      page_size?: number;
      agent_id?: string;
      tool?: string;
      state?: "running" | "awaiting_approval" | "finished";
      outcome?: "ok" | "error" | "failed" | "refused" | "bad_request" | "unauthenticated" | "unknown_agent" | "unknown_tool" | "not_found" | "invalid_arguments" | "denied" | "rate_limited" | "quota_exceeded" | "conflict" | "too_large" | "overloaded" | "timeout" | "cancelled" | "tool_failed" | "unavailable" | "outcome_unknown" | "internal";
      since?: string;
      until?: string;
    };
    reply: CallSummaryPage;
  };
  'GET ~/calls/{id}': {
    input: {
      id: string;
    };
    reply: CallDetail;
  };
  'GET ~/custom-tools': {
    input: {
      page_token?: string;
      page_size?: number;
    };
    reply: CustomToolResourcePage;
  };
  'GET ~/custom-tools/{name}': {
    input: {
      name: string;
    };
    reply: CustomToolResource;
  };
  'GET ~/deny-groups': {
    input: {
      agent_id?: string;
    };
    reply: DenyGroupStates;
  };
  'GET ~/effective-settings': {
    input: {
      agent_id?: string;
    };
    reply: EffectiveSettingsList;
  };
  'GET ~/erasures': {
    input: {
      page_token?: string;
      page_size?: number;
    };
    reply: ErasurePage;
  };
  'GET ~/hooks': {
    input: {
      page_token?: string;
      page_size?: number;
    };
    reply: HookResourcePage;
  };
  'GET ~/hooks/{name}': {
    input: {
      name: string;
    };
    reply: HookResource;
  };
  'GET ~/keys': {
    input: {
      page_token?: string;
      page_size?: number;
    };
    reply: KeyPage;
  };
  'GET ~/links': {
    input: {
      page_token?: string;
      page_size?: number;
    };
    reply: LinkResourcePage;
  };
  'GET ~/links/{source}/{target}': {
    input: {
      source: string;
      target: string;
    };
    reply: LinkResource;
  };
  'GET ~/mcp-servers': {
    input: {
      page_token?: string;
      page_size?: number;
    };
    reply: McpServerResourcePage;
  };
  'GET ~/mcp-servers/{server}': {
    input: {
      server: string;
    };
    reply: McpServerResource;
  };
  'GET ~/mcp-servers/{server}/agent-grants': {
    input: {
      server: string;
      page_token?: string;
      page_size?: number;
    };
    reply: McpAgentGrantResourcePage;
  };
  'GET ~/mcp-servers/{server}/agent-grants/{agent}': {
    input: {
      server: string;
      agent: string;
    };
    reply: McpAgentGrantResource;
  };
  'GET ~/mcp-servers/{server}/credentials': {
    input: {
      server: string;
      page_token?: string;
      page_size?: number;
    };
    reply: UserCredentialPage;
  };
  'GET ~/mcp-servers/{server}/user-grants': {
    input: {
      server: string;
      page_token?: string;
      page_size?: number;
    };
    reply: McpUserGrantResourcePage;
  };
  'GET ~/mcp-servers/{server}/user-grants/{user}': {
    input: {
      server: string;
      user: string;
    };
    reply: McpUserGrantResource;
  };
  'GET ~/mcp/requests': {
    input: {
      page_token?: string;
      page_size?: number;
      status?: "pending" | "approved" | "rejected";
    };
    reply: McpAccessPage;
  };
  'GET ~/mcp/requests/{id}': {
    input: {
      id: string;
    };
    reply: McpAccessRequest;
  };
  'GET ~/mcp/servers': {
    input: Record<never, never>;
    reply: McpServerList;
  };
  'GET ~/mcp/servers/{server}/changes': {
    input: {
      server: string;
      page_token?: string;
      page_size?: number;
    };
    reply: McpChangePage;
  };
  'GET ~/provider-status': {
    input: {
      agent_id?: string;
    };
    reply: ProvidersReport;
  };
  'GET ~/rules': {
    input: {
      page_token?: string;
      page_size?: number;
    };
    reply: RuleResourcePage;
  };
  'GET ~/rules/{name}': {
    input: {
      name: string;
    };
    reply: RuleResource;
  };
  'GET ~/runs': {
    input: {
      page_token?: string;
      page_size?: number;
      agent_id?: string;
      state?: string;
      kind?: string;
      session_key?: string;
    };
    reply: RunRecords;
  };
  'GET ~/runs/{id}': {
    input: {
      id: string;
    };
    reply: RunRecord;
  };
  'GET ~/schedules': {
    input: {
      page_token?: string;
      page_size?: number;
      agent_id?: string;
      kind?: "cron" | "heartbeat";
    };
    reply: ScheduleRecords;
  };
  'GET ~/schedules/{id}': {
    input: {
      id: string;
    };
    reply: ScheduleDetail;
  };
  'GET ~/secrets': {
    input: {
      page_token?: string;
      page_size?: number;
    };
    reply: SecretResourcePage;
  };
  'GET ~/secrets/{name}': {
    input: {
      name: string;
    };
    reply: SecretResource;
  };
  'GET ~/secure-cli': {
    input: {
      page_token?: string;
      page_size?: number;
    };
    reply: SecureCliResourcePage;
  };
  'GET ~/secure-cli/{name}': {
    input: {
      name: string;
    };
    reply: SecureCliResource;
  };
  'GET ~/secure-cli/{name}/credentials': {
    input: {
      name: string;
      page_token?: string;
      page_size?: number;
    };
    reply: UserCredentialPage;
  };
  'GET ~/settings': {
    input: {
      page_token?: string;
      page_size?: number;
    };
    reply: TenantSettingsResourcePage;
  };
  'GET ~/settings/{tool}': {
    input: {
      tool: string;
    };
    reply: TenantSettingsResource;
  };
  'GET ~/skills': {
    input: {
      page_token?: string;
      page_size?: number;
    };
    reply: SkillPage;
  };
  'GET ~/skills/{slug}': {
    input: {
      slug: string;
      version?: number;
    };
    reply: SkillVersion;
  };
  'GET ~/tasks': {
    input: {
      page_token?: string;
      page_size?: number;
      team?: string;
      status?: string;
      owner?: string;
      query?: string;
    };
    reply: TaskRecords;
  };
  'GET ~/tasks/{id}': {
    input: {
      id: string;
      after_version?: number;
    };
    reply: TaskDetail;
  };
  'GET ~/teams': {
    input: {
      page_token?: string;
      page_size?: number;
    };
    reply: TeamResourcePage;
  };
  'GET ~/teams/{name}': {
    input: {
      name: string;
    };
    reply: TeamResource;
  };
  'GET ~/tools': {
    input: {
      agent_id?: string;
      user_id?: string;
    };
    reply: CataloguedTools;
  };
  'GET ~/vault': {
    input: {
      agent_id?: string;
      user_id?: string;
      team?: string;
      page_token?: string;
      page_size?: number;
    };
    reply: VaultPage;
  };
  'PATCH /v1/admin/platform': {
    input: {
      "if-match"?: string;
      body: Record<string, unknown>;
    };
    reply: PlatformWritten;
  };
  'PATCH /v1/admin/platform/settings/{tool}': {
    input: {
      tool: string;
      "if-match"?: string;
      body: Record<string, unknown>;
    };
    reply: PlatformSettingsWritten;
  };
  'PATCH ~': {
    input: {
      "if-match"?: string;
      body: Record<string, unknown>;
    };
    reply: TenantWritten;
  };
  'PATCH ~/agents/{agent}': {
    input: {
      agent: string;
      "if-match"?: string;
      body: Record<string, unknown>;
    };
    reply: AgentWritten;
  };
  'PATCH ~/agents/{agent}/settings/{tool}': {
    input: {
      agent: string;
      tool: string;
      "if-match"?: string;
      body: Record<string, unknown>;
    };
    reply: AgentSettingsWritten;
  };
  'PATCH ~/custom-tools/{name}': {
    input: {
      name: string;
      "if-match"?: string;
      body: Record<string, unknown>;
    };
    reply: CustomToolWritten;
  };
  'PATCH ~/hooks/{name}': {
    input: {
      name: string;
      "if-match"?: string;
      body: Record<string, unknown>;
    };
    reply: HookWritten;
  };
  'PATCH ~/links/{source}/{target}': {
    input: {
      source: string;
      target: string;
      "if-match"?: string;
      body: Record<string, unknown>;
    };
    reply: LinkWritten;
  };
  'PATCH ~/mcp-servers/{server}': {
    input: {
      server: string;
      "if-match"?: string;
      body: Record<string, unknown>;
    };
    reply: McpServerWritten;
  };
  'PATCH ~/mcp-servers/{server}/agent-grants/{agent}': {
    input: {
      server: string;
      agent: string;
      "if-match"?: string;
      body: Record<string, unknown>;
    };
    reply: McpAgentGrantWritten;
  };
  'PATCH ~/mcp-servers/{server}/user-grants/{user}': {
    input: {
      server: string;
      user: string;
      "if-match"?: string;
      body: Record<string, unknown>;
    };
    reply: McpUserGrantWritten;
  };
  'PATCH ~/rules/{name}': {
    input: {
      name: string;
      "if-match"?: string;
      body: Record<string, unknown>;
    };
    reply: RuleWritten;
  };
  'PATCH ~/secure-cli/{name}': {
    input: {
      name: string;
      "if-match"?: string;
      body: Record<string, unknown>;
    };
    reply: SecureCliWritten;
  };
  'PATCH ~/settings/{tool}': {
    input: {
      tool: string;
      "if-match"?: string;
      body: Record<string, unknown>;
    };
    reply: TenantSettingsWritten;
  };
  'PATCH ~/teams/{name}': {
    input: {
      name: string;
      "if-match"?: string;
      body: Record<string, unknown>;
    };
    reply: TeamWritten;
  };
  'POST /v1/admin/apply': {
    input: {
      body: ApplyBody;
    };
    reply: ChangeReport;
  };
  'POST /v1/admin/rekey': {
    input: Record<never, never>;
    reply: RekeyReport;
  };
  'POST /v1/admin/rollback': {
    input: {
      body: RollbackBody;
    };
    reply: ChangeReport;
  };
  'POST /v1/calls/cancel': {
    input: {
      body: CallReferenceInput;
    };
    reply: CallResult;
  };
  'POST /v1/calls/get': {
    input: {
      body: CallReferenceInput;
    };
    reply: CallResult;
  };
  'POST /v1/context/get': {
    input: {
      body: ContextRequest;
    };
    reply: PromptFiles;
  };
  'POST /v1/deliveries/ack': {
    input: {
      body: AckDeliveryRequest;
    };
    reply: AckedDelivery;
  };
  'POST /v1/deliveries/claim': {
    input: {
      body: ClaimDeliveryRequest;
    };
    reply: DeliveryOffer;
  };
  'POST /v1/runs/begin': {
    input: {
      body: BeginRunRequest;
    };
    reply: RunOffer;
  };
  'POST /v1/runs/cancel': {
    input: {
      body: CancelRunsRequest;
    };
    reply: CancelledRuns;
  };
  'POST /v1/runs/claim': {
    input: {
      body: ClaimRunRequest;
    };
    reply: RunOffer;
  };
  'POST /v1/runs/finish': {
    input: {
      body: FinishRunRequest;
    };
    reply: FinishedRun;
  };
  'POST /v1/runs/renew': {
    input: {
      body: RenewRunRequest;
    };
    reply: RunRenewal;
  };
  'POST /v1/sessions/append': {
    input: {
      body: AppendSessionRequest;
    };
    reply: AppendedSession;
  };
  'POST /v1/tools/batch': {
    input: {
      body: BatchRequest;
    };
    reply: BatchResults;
  };
  'POST /v1/tools/call': {
    input: {
      body: CallRequest;
    };
    reply: CallResult;
  };
  'POST /v1/tools/check': {
    input: {
      body: CallRequest;
    };
    reply: CheckResult;
  };
  'POST /v1/tools/list': {
    input: {
      body: ListToolsRequest;
    };
    reply: ToolList;
  };
  'POST ~/approvals/{call_id}/approve': {
    input: {
      call_id: string;
      body: RulingBody;
    };
    reply: CallResult;
  };
  'POST ~/approvals/{call_id}/reject': {
    input: {
      call_id: string;
      body: RulingBody;
    };
    reply: CallResult;
  };
  'POST ~/calls/cancel': {
    input: {
      body: CancelBody;
    };
    reply: CancelledCalls;
  };
  'POST ~/erasures': {
    input: {
      body: ErasureBody;
    };
    reply: Erasure;
  };
  'POST ~/graph': {
    input: {
      agent_id?: string;
      user_id?: string;
      team?: string;
      body: GraphRecordsInput;
    };
    reply: SavedGraphRecords;
  };
  'POST ~/graph/remove': {
    input: {
      agent_id?: string;
      user_id?: string;
      team?: string;
      body: GraphEntityIdsInput;
    };
    reply: RemovedKnowledge;
  };
  'POST ~/keys': {
    input: {
      body: KeyBody;
    };
    reply: CreatedKey;
  };
  'POST ~/mcp/requests': {
    input: {
      body: McpAccessBody;
    };
    reply: McpAccessRequest;
  };
  'POST ~/mcp/requests/{id}/approve': {
    input: {
      id: string;
      body: McpReviewBody;
    };
    reply: McpAccessRequest;
  };
  'POST ~/mcp/requests/{id}/reject': {
    input: {
      id: string;
      body: McpReviewBody;
    };
    reply: McpAccessRequest;
  };
  'POST ~/mcp/servers/{server}/accept': {
    input: {
      server: string;
      body: McpAcceptBody;
    };
    reply: McpAccepted;
  };
  'POST ~/mcp/servers/{server}/refresh': {
    input: {
      server: string;
      body: McpRefreshBody;
    };
    reply: McpServerHealth;
  };
  'POST ~/provider-status/test': {
    input: {
      body: ProviderTestBody;
    };
    reply: ProvidersReport;
  };
  'POST ~/runs/{id}/cancel': {
    input: {
      id: string;
    };
    reply: CancelledRuns;
  };
  'POST ~/schedules/{id}/{action}': {
    input: {
      id: string;
      action: string;
    };
    reply: ScheduleRecord;
  };
  'POST ~/simulate': {
    input: {
      body: SimulationBody;
    };
    reply: SimulationPage;
  };
  'POST ~/skills': {
    input: {
      body: SkillUploadInput;
    };
    reply: SavedSkillUpload;
  };
  'POST ~/tasks/{id}/{action}': {
    input: {
      id: string;
      action: string;
      body: TaskSteering;
    };
    reply: TaskRecord;
  };
  'POST ~/vault': {
    input: {
      agent_id?: string;
      user_id?: string;
      team?: string;
      body: VaultNotesInput;
    };
    reply: SavedVaultNotes;
  };
  'POST ~/vault/remove': {
    input: {
      agent_id?: string;
      user_id?: string;
      team?: string;
      body: VaultPathsInput;
    };
    reply: RemovedKnowledge;
  };
  'PUT /v1/admin/platform': {
    input: {
      "if-match"?: string;
      body: PlatformConfig;
    };
    reply: PlatformWritten;
  };
  'PUT /v1/admin/platform/settings/{tool}': {
    input: {
      tool: string;
      "if-match"?: string;
      body: PlatformSettingsConfig;
    };
    reply: PlatformSettingsWritten;
  };
  'PUT /v1/files/{path}': {
    input: {
      path: string;
      user_id?: string;
      agent_id: string;
    };
    reply: UploadedFile;
  };
  'PUT ~': {
    input: {
      "if-match"?: string;
      body: TenantConfig;
    };
    reply: TenantWritten;
  };
  'PUT ~/agents/{agent}': {
    input: {
      agent: string;
      "if-match"?: string;
      body: AgentConfig;
    };
    reply: AgentWritten;
  };
  'PUT ~/agents/{agent}/settings/{tool}': {
    input: {
      agent: string;
      tool: string;
      "if-match"?: string;
      body: AgentSettingsConfig;
    };
    reply: AgentSettingsWritten;
  };
  'PUT ~/custom-tools/{name}': {
    input: {
      name: string;
      "if-match"?: string;
      body: CustomToolConfig;
    };
    reply: CustomToolWritten;
  };
  'PUT ~/hooks/{name}': {
    input: {
      name: string;
      "if-match"?: string;
      body: HookConfig;
    };
    reply: HookWritten;
  };
  'PUT ~/links/{source}/{target}': {
    input: {
      source: string;
      target: string;
      "if-match"?: string;
      body: LinkConfig;
    };
    reply: LinkWritten;
  };
  'PUT ~/mcp-servers/{server}': {
    input: {
      server: string;
      "if-match"?: string;
      body: McpServerConfig;
    };
    reply: McpServerWritten;
  };
  'PUT ~/mcp-servers/{server}/agent-grants/{agent}': {
    input: {
      server: string;
      agent: string;
      "if-match"?: string;
      body: McpAgentGrantConfig;
    };
    reply: McpAgentGrantWritten;
  };
  'PUT ~/mcp-servers/{server}/credentials/{user}': {
    input: {
      server: string;
      user: string;
      "if-match"?: string;
      "if-none-match"?: string;
      body: UserCredential;
    };
    reply: UserCredentialInfo;
  };
  'PUT ~/mcp-servers/{server}/user-grants/{user}': {
    input: {
      server: string;
      user: string;
      "if-match"?: string;
      body: McpUserGrantConfig;
    };
    reply: McpUserGrantWritten;
  };
  'PUT ~/rules/{name}': {
    input: {
      name: string;
      "if-match"?: string;
      body: RuleConfig;
    };
    reply: RuleWritten;
  };
  'PUT ~/secrets/{name}': {
    input: {
      name: string;
      "if-match"?: string;
      "if-none-match"?: string;
      body: SecretBody;
    };
    reply: SecretWritten;
  };
  'PUT ~/secure-cli/{name}': {
    input: {
      name: string;
      "if-match"?: string;
      body: SecureCliConfig;
    };
    reply: SecureCliWritten;
  };
  'PUT ~/secure-cli/{name}/credentials/{user}': {
    input: {
      name: string;
      user: string;
      "if-match"?: string;
      "if-none-match"?: string;
      body: UserCredential;
    };
    reply: UserCredentialInfo;
  };
  'PUT ~/settings/{tool}': {
    input: {
      tool: string;
      "if-match"?: string;
      body: TenantSettingsConfig;
    };
    reply: TenantSettingsWritten;
  };
  'PUT ~/teams/{name}': {
    input: {
      name: string;
      "if-match"?: string;
      body: TeamConfig;
    };
    reply: TeamWritten;
  };
}
