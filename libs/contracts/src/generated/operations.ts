// Generated from proto/.
import type { Operation } from '#wire';
import { Policy } from './internal-policy.ts';
import { Admin } from './internal-admin.ts';
import { Resources } from './internal-admin.ts';
import { Keys } from './internal-admin.ts';
import { UserCredentials } from './internal-admin.ts';
import { Configuration } from './http-configuration.ts';
import { Tools } from '#wire';
import { Calls } from '#wire';
import { Workspace } from '#wire';
import { Records } from './http-journal.ts';
import { HeldCalls } from './http-journal.ts';
import { Audit } from './http-journal.ts';
import { Erasures } from './http-journal.ts';
import { Changes } from './http-changes.ts';
import { Vault } from './http-knowledge.ts';
import { Graph } from './http-knowledge.ts';
import { Skills } from './http-knowledge.ts';
import { Files } from './http-knowledge.ts';
import { Diagnosis } from './internal-diagnosis.ts';
import { Mcp } from './internal-mcp.ts';
import { McpNotices } from './internal-mcp.ts';
import { Overview } from './http-overview.ts';
import { Sandboxes } from './internal-sandboxes.ts';
import { LiveSandboxes } from './http-sandboxes.ts';
import { Timelines } from './http-sessions.ts';
import { Usage } from './http-usage.ts';
import { Board } from './internal-board.ts';
import { Metering } from './internal-metering.ts';
import { Host } from './internal-hosts.ts';
import { Container } from './internal-container.ts';
import { PolicyErasure } from './internal-erasure.ts';
import { McpAccess } from './internal-mcp-access.ts';
import { McpSignIns } from './internal-mcp-sign-ins.ts';
import { McpAddress } from './internal-mcp-sign-ins.ts';
import { McpCallers } from './internal-mcp-sign-ins.ts';
import { Embeddings } from './internal-media.ts';
import { Providers } from './internal-media.ts';
import { Removals } from './internal-removals.ts';
import { Schedules } from './internal-schedules.ts';
import { Runs } from '#wire';
import { Deliveries } from '#wire';
import { Sessions } from '#wire';
import { Supervisor } from './internal-supervisor.ts';
import { Loop } from './internal-supervisor.ts';
import { Volume } from './internal-volume.ts';
import { Context } from '#wire';

export const OPERATIONS: readonly Operation[] = [
  ...Object.values(Policy),
  ...Object.values(Admin),
  ...Object.values(Resources),
  ...Object.values(Keys),
  ...Object.values(UserCredentials),
  ...Object.values(Configuration),
  ...Object.values(Tools),
  ...Object.values(Calls),
  ...Object.values(Workspace),
  ...Object.values(Records),
  ...Object.values(HeldCalls),
  ...Object.values(Audit),
  ...Object.values(Erasures),
  ...Object.values(Changes),
  ...Object.values(Vault),
  ...Object.values(Graph),
  ...Object.values(Skills),
  ...Object.values(Files),
  ...Object.values(Diagnosis),
  ...Object.values(Mcp),
  ...Object.values(McpNotices),
  ...Object.values(Overview),
  ...Object.values(Sandboxes),
  ...Object.values(LiveSandboxes),
  ...Object.values(Timelines),
  ...Object.values(Usage),
  ...Object.values(Board),
  ...Object.values(Metering),
  ...Object.values(Host),
  ...Object.values(Container),
  ...Object.values(PolicyErasure),
  ...Object.values(McpAccess),
  ...Object.values(McpSignIns),
  ...Object.values(McpAddress),
  ...Object.values(McpCallers),
  ...Object.values(Embeddings),
  ...Object.values(Providers),
  ...Object.values(Removals),
  ...Object.values(Schedules),
  ...Object.values(Runs),
  ...Object.values(Deliveries),
  ...Object.values(Sessions),
  ...Object.values(Supervisor),
  ...Object.values(Loop),
  ...Object.values(Volume),
  ...Object.values(Context),
];
