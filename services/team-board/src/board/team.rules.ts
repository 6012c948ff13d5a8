import type { TeamConfig } from '#config';
import { Fault } from '#contracts';

export function requireAssignable(team: TeamConfig | undefined, assignee: string): void {
  const members = team?.members.filter((member) => member !== team.lead) ?? [];
  if (members.includes(assignee)) return;
  const problem = `${JSON.stringify(assignee)} is not a member that this team's tasks can go to.`;
  throw new Fault('invalid_arguments', `${problem} The members are: ${members.join(', ')}.`);
}
