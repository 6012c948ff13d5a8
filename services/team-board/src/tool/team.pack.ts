import { definePack } from '#tool-kit';
import { teamTasksTool } from './team-tasks.tool.ts';

export const teamPack = definePack({ name: 'team', host: 'team-board', tools: [teamTasksTool] });
