import { expect, it } from '@jest/globals';

import { builtinTools } from '#contracts';

const PROMISED = {
  fs: 'read_file write_file edit apply_patch list_files glob grep send_file',
  runtime: 'exec process run_code wait',
  web: 'web_search web_fetch',
  memory: 'memory_search memory_get memory_expand',
  sessions: 'sessions_list sessions_history sessions_send session_status spawn',
  knowledge: 'vault_search vault_read knowledge_graph_search skill_search',
  automation: 'cron datetime heartbeat',
  messaging: 'message send_file create_forum_topic list_group_members',
  team: 'team_tasks',
  skills: 'skill_search use_skill publish_skill skill_manage',
};
const OTHERS = `delegate create_image create_audio create_video tts
  read_image read_audio read_document read_video mcp_tool_search mcp_resources mcp_prompts`;

const sorted = (names: string) => [...new Set(names.split(/\s+/))].sort();
const namesIn = (group?: string) =>
  builtinTools()
    .filter(({ groups }) => group === undefined || groups.includes(group))
    .map(({ name }) => name)
    .sort();

it('has exactly the promised built-in tools', () => {
  expect(namesIn()).toEqual(sorted([...Object.values(PROMISED), OTHERS].join(' ')));
});

it.each(Object.entries(PROMISED))('has the promised members in group:%s', (group, names) => {
  expect(namesIn(group)).toEqual(sorted(names));
});
