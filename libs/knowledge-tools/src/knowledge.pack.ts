import { definePack } from '#tool-kit';

import { knowledgeGraphSearchTool } from './graph/knowledge-graph-search.tool.ts';
import type { Knowledge } from './knowledge.ts';
import { memoryExpandTool } from './memory/memory-expand.tool.ts';
import { memoryGetTool } from './memory/memory-get.tool.ts';
import { memorySearchTool } from './memory/memory-search.tool.ts';
import { publishSkillTool } from './skills/publish-skill.tool.ts';
import { skillManageTool } from './skills/skill-manage.tool.ts';
import { skillSearchTool } from './skills/skill-search.tool.ts';
import { useSkillTool } from './skills/use-skill.tool.ts';
import { vaultReadTool } from './vault/vault-read.tool.ts';
import { vaultSearchTool } from './vault/vault-search.tool.ts';

export const knowledgePack = definePack<Knowledge>({
  name: 'knowledge',
  host: 'tool-gateway',
  tools: [
    memorySearchTool,
    memoryGetTool,
    memoryExpandTool,
    vaultSearchTool,
    vaultReadTool,
    knowledgeGraphSearchTool,
    skillSearchTool,
    useSkillTool,
    publishSkillTool,
    skillManageTool,
  ],
});
