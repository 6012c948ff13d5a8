import type { Command } from 'commander';
import { registerAgent } from './commands/agent.command.ts';
import { registerApply } from './commands/apply.command.ts';
import { registerApprovals } from './commands/approvals.command.ts';
import { registerCalls } from './commands/calls.command.ts';
import { registerAudit } from './commands/audit.command.ts';
import { registerCall } from './commands/call.command.ts';
import { registerConsole } from './commands/console.command.ts';
import { registerDoctor } from './commands/doctor.command.ts';
import { registerErase } from './commands/erase.command.ts';
import { registerExplain } from './commands/explain.command.ts';
import { registerHistory } from './commands/history.command.ts';
import { registerKeys } from './commands/keys.command.ts';
import { registerKnowledge } from './commands/knowledge.command.ts';
import { registerLogin } from './commands/login.command.ts';
import { registerRuns } from './commands/runs.command.ts';
import { registerProviders } from './commands/providers.command.ts';
import { registerSchedules } from './commands/schedules.command.ts';
import { registerSecrets } from './commands/secrets.command.ts';
import { registerMcp } from './commands/mcp.command.ts';
import { registerMigrate } from './commands/migrate.command.ts';
import { registerNatsAccounts } from './commands/nats-accounts.command.ts';
import { registerServe } from './commands/serve.command.ts';
import { registerSettings } from './commands/settings.command.ts';
import { registerSimulate } from './commands/simulate.command.ts';
import { registerTasks } from './commands/tasks.command.ts';
import { registerUndo } from './commands/undo.command.ts';
import { registerUp } from './commands/up.command.ts';
import { registerUsage } from './commands/usage.command.ts';

/** In the order of `--help`. A command imports what is heavy only once it runs. */
export const COMMANDS: ((program: Command) => void)[] = [
  registerUp,
  registerServe,
  registerMigrate,
  registerNatsAccounts,
  registerDoctor,
  registerLogin,
  registerConsole,
  registerCall,
  registerCalls,
  registerUndo,
  registerApprovals,
  registerAgent,
  registerRuns,
  registerApply,
  registerHistory,
  registerExplain,
  registerSimulate,
  registerUsage,
  registerAudit,
  registerErase,
  registerKeys,
  registerSecrets,
  registerSettings,
  registerKnowledge,
  registerProviders,
  registerMcp,
  registerTasks,
  registerSchedules,
];
