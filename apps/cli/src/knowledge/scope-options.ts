import type { Command } from 'commander';

import { clientCommand, type ClientOptions } from '../support/api.ts';

export interface ScopeOptions extends ClientOptions {
  agent?: string;
  user?: string;
  team?: string;
}

export const scopedCommand = (parent: Command, usage: string, description: string): Command =>
  clientCommand(parent, usage, description)
    .option('--agent <id>', 'for this agent alone (default: shared by every agent)')
    .option('--user <id>', 'with --agent: for this user of it alone')
    .option('--team <name>', "for this team's agents");

export const scopeQuery = ({
  agent,
  user,
  team,
}: ScopeOptions): Record<string, string | undefined> => ({
  agent_id: agent,
  user_id: user,
  team,
});
