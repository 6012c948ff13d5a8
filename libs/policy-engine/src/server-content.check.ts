import { availability } from './availability.ts';
import { type Check, step } from './decision.ts';
import { rulesCheck } from './rules.check.ts';
import { asToolOf, readsServerContent } from './server-content.ts';

/** The grants, lists and rules for the server that a call of `mcp_resources` or `mcp_prompts` names. */
export const serverContentCheck: Check = (call, caller, tool, snapshot) => {
  const { server } = call.args;
  if (!readsServerContent(tool) || typeof server !== 'string') return [];
  const bound = asToolOf(server, tool.name, snapshot);
  const { removal } = availability(caller, bound, snapshot);
  if (removal) return [step(removal.step, 'deny', removal.detail, removal.source)];
  // A rule that names the tool itself has had its say.
  return rulesCheck(call, caller, { ...bound, aliases: [], groups: [`mcp:${server}`] }, snapshot);
};
