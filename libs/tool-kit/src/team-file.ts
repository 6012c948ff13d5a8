import { agentOf, type Snapshot, teamOf } from '#config';

const GUIDE = `## How to lead

- Split work into tasks with \`team_tasks\` (\`create\`), each with an \`assignee\`. A teammate does not
  see this conversation, so put all that it needs in the \`description\`.
- Tasks run in parallel. Name in \`blocked_by\` those that must finish first: their results are passed on.
- Do not poll. Each result reaches you as a message that starts with \`teammate:\`.
- Set \`require_approval\` to check a result first, then \`approve\` or \`reject\` it.
- Everyone in the team reads and writes the folder \`team/\`.
- When the results are in, put them together and answer the user.`;

/** The text of `TEAM.md`. Only a lead has one: its teammates learn what they need from tasks. */
export function teamFileFor(snapshot: Snapshot, agentId: string): string | undefined {
  const team = teamOf(snapshot, agentId);
  if (team?.lead !== agentId) return undefined;
  const teammates = team.members
    .filter((member) => member !== agentId)
    .map((member) => {
      const agent = agentOf(snapshot, member);
      const role = agent?.enabled ? 'member' : 'member, disabled';
      return `- \`${member}\` (${role})${agent?.description ? `: ${agent.description}` : ''}`;
    });
  const parts = [
    `# Team ${team.name}`,
    team.description,
    `You, \`${agentId}\`, are its lead.`,
    '## Teammates',
    teammates.join('\n') || 'None yet.',
    GUIDE,
  ];
  return `${parts.filter(Boolean).join('\n\n')}\n`;
}
