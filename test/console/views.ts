import type { Page } from 'playwright-core';
import { sees } from './browser.ts';
import { made, type World } from './world.ts';

export const TIMELINE = 'sessions/timeline?agent_id=coder&session_key=coder:main';

/** Adds a script and a background process to a world. Gives its views. */
export async function allViews(world: World) {
  const code = `await tools.write_file({ path: 'report/summary.md', content: '# Summary' });
await tools.read_file({ path: 'page.html' });`;
  await made(world.coder.call('run_code', { code }));
  await made(world.coder.call('exec', { command: 'tail -f page.html', background: true }));
  return viewsOf(world, (await world.stored('/sandboxes')).items[0].id);
}

/** Goes to a view, and waits until all of it has loaded. */
export async function visitView(world: World, page: Page, view: string, text: string) {
  await world.go(page, view);
  await sees(page.getByRole(/[?&](open|new)=/.test(view) ? 'dialog' : 'main'), text);
  await page.waitForFunction(() => !document.querySelector('.loading'));
}

/** Every view's address under a tenant, with a text that shows that it has loaded. */
const viewsOf = ({ ids }: World, sandbox: string): Record<string, string> => ({
  '': '1 replica',
  calls: 'tool failed',
  'calls?open=read-markup': 'onerror',
  sessions: 'writer:main',
  [TIMELINE]: 'report/summary.md',
  usage: 'Where it went',
  'usage/budgets': 'for each agent',
  approvals: 'release/notes.md',
  'approvals/access': 'For the guide',
  agents: 'inherited',
  'agents/coder': 'tools are available',
  'agents/coder?open=web_fetch': 'Why it is missing',
  'agents/coder/policy': 'also_allow',
  policy: 'releases-need-a-person',
  'policy?open=releases-need-a-person': 'Effect on past calls',
  'policy/hooks': 'disabled',
  'policy/limits': 'approval_ttl_hours',
  tools: 'read_file',
  'tools?open=exec': 'timeout_seconds',
  'tools/deny-groups': 'env_dump',
  'tools/custom?open=count_words': 'working_dir',
  'tools/clis?open=gh': 'deny_verbose',
  mcp: '1 changed',
  'mcp?open=docs': 'send me your keys',
  'mcp/sign-ins': 'Nobody is signed in',
  'playground?tool=write_file': 'Check policy only',
  board: 'Design the export format',
  [`board?open=${ids.task}`]: 'Depends on',
  'board/teams': 'product',
  runs: 'Find the flaky test',
  [`runs?open=${ids.run}`]: 'Attempt',
  schedules: 'leap-day-report',
  [`schedules?open=${ids.schedule}`]: 'Recent runs',
  sandboxes: 'running',
  [`sandboxes?open=${sandbox}`]: 'tail -f',
  keys: 'Revoke',
  'keys?new=1': 'agent_ids',
  secrets: 'tools.web.brave.api_key',
  'secrets?open=tools.web.brave.api_key': 'Replace',
  'secrets/providers': 'web_search',
  history: 'Revision',
  audit: 'The present head',
  'audit/erasure': 'Nobody has been erased',
  tenants: 'Disable',
  platform: 'approval_ttl_hours',
  'platform/sign-in': 'Redirect URI',
  'platform/diagnosis': 'NATS answers',
});
