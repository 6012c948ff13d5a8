import {
  Activity,
  Bot,
  Box,
  Building2,
  CalendarClock,
  ChartColumn,
  FileCheck,
  FlaskConical,
  GitFork,
  History,
  KeyRound,
  LayoutDashboard,
  LockKeyhole,
  type LucideIcon,
  MessagesSquare,
  Plug,
  Scale,
  Server,
  ShieldCheck,
  SquareKanban,
  Wrench,
} from 'lucide-react';
import type { ComponentType } from 'react';
import { HistoryPage } from '../access/history.page.tsx';
import { KeysPage } from '../access/keys.page.tsx';
import { PlatformPage } from '../access/platform.page.tsx';
import { SecretsPage } from '../access/secrets.page.tsx';
import { TenantsPage } from '../access/tenants.page.tsx';
import { AgentsPage } from '../agents/agents.page.tsx';
import type { Route } from '../api/client.ts';
import { useActor } from '../api/hooks.ts';
import { CHANGE_TENANT, may } from '../api/roles.ts';
import { ApprovalsPage } from '../approvals/approvals.page.tsx';
import { AuditPage } from '../audit/audit.page.tsx';
import { CallsPage } from '../calls/calls.page.tsx';
import { McpPage } from '../mcp/mcp.page.tsx';
import { OverviewPage } from '../overview/overview.page.tsx';
import { PolicyPage } from '../policy/policy.page.tsx';
import { SandboxesPage } from '../sandboxes/sandboxes.page.tsx';
import { SessionsPage } from '../sessions/sessions.page.tsx';
import { PlaygroundPage } from '../tools/playground.page.tsx';
import { ToolsPage } from '../tools/tools.page.tsx';
import { UsagePage } from '../usage/usage.page.tsx';
import { BoardPage } from '../work/board.page.tsx';
import { RunsPage } from '../work/runs.page.tsx';
import { SchedulesPage } from '../work/schedules.page.tsx';

export interface View {
  group: string;
  title: string;
  path: string;
  Icon: LucideIcon;
  Page: ComponentType;
  /** Those who may use this route see it. By default, those who may read the tenant. */
  needs?: Route;
}

// oxfmt-ignore
const VIEWS: View[] = [
  { group: '', title: 'Overview', path: '', Icon: LayoutDashboard, Page: OverviewPage },
  { group: '', title: 'Calls', path: 'calls', Icon: Activity, Page: CallsPage, needs: 'GET ~/calls' },
  { group: '', title: 'Sessions', path: 'sessions', Icon: MessagesSquare, Page: SessionsPage },
  { group: '', title: 'Approvals', path: 'approvals', Icon: ShieldCheck, Page: ApprovalsPage, needs: 'GET ~/approvals' },
  { group: '', title: 'Usage', path: 'usage', Icon: ChartColumn, Page: UsagePage },
  { group: 'Configure', title: 'Agents', path: 'agents', Icon: Bot, Page: AgentsPage },
  { group: 'Configure', title: 'Policy', path: 'policy', Icon: Scale, Page: PolicyPage },
  { group: 'Configure', title: 'Tools', path: 'tools', Icon: Wrench, Page: ToolsPage },
  { group: 'Configure', title: 'MCP servers', path: 'mcp', Icon: Plug, Page: McpPage },
  { group: 'Configure', title: 'Playground', path: 'playground', Icon: FlaskConical, Page: PlaygroundPage, needs: CHANGE_TENANT },
  { group: 'Work', title: 'Board', path: 'board', Icon: SquareKanban, Page: BoardPage },
  { group: 'Work', title: 'Runs', path: 'runs', Icon: GitFork, Page: RunsPage },
  { group: 'Work', title: 'Schedules', path: 'schedules', Icon: CalendarClock, Page: SchedulesPage },
  { group: 'Work', title: 'Sandboxes', path: 'sandboxes', Icon: Box, Page: SandboxesPage },
  { group: 'Administer', title: 'Keys', path: 'keys', Icon: KeyRound, Page: KeysPage },
  { group: 'Administer', title: 'Secrets', path: 'secrets', Icon: LockKeyhole, Page: SecretsPage },
  { group: 'Administer', title: 'History', path: 'history', Icon: History, Page: HistoryPage },
  { group: 'Administer', title: 'Audit', path: 'audit', Icon: FileCheck, Page: AuditPage },
  { group: 'Administer', title: 'Tenants', path: 'tenants', Icon: Building2, Page: TenantsPage, needs: 'DELETE ~' },
  { group: 'Administer', title: 'Platform', path: 'platform', Icon: Server, Page: PlatformPage, needs: 'GET /v1/admin/platform' },
];

export function useViews(): View[] {
  const { kind } = useActor();
  return VIEWS.filter(({ needs = 'GET ~' }) => may(kind, needs));
}
