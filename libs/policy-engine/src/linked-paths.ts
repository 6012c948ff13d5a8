import type { Snapshot } from '#config';
import {
  type Caller,
  type DecisionStep,
  isFault,
  type JsonObject,
  type ToolSpec,
} from '#contracts';
import type { Call } from './decision.ts';
import { objects, ruleOf } from './found-paths.ts';
import { hasRules, rulesCheck } from './rules.check.ts';
import { gitSettingsCheck, trustsGit } from './shell/git-settings.check.ts';

interface Starting {
  args: JsonObject;
  caller: Caller;
  snapshot: Snapshot;
}

type Resolver = Call['workspace'] & { resolve(path: string): Promise<string> };

/** Whether policy may care where this call's paths lead. Most calls are spared the look. */
export const judgesPaths = ({ paths }: ToolSpec, { caller, snapshot }: Starting): boolean =>
  paths !== undefined && (hasRules(snapshot, caller) || trustsGit(snapshot, caller));

/**
 * Why a call that `decide` has let through may not follow the links in its paths, if so. Nobody can
 * be asked by then, so a rule that asks refuses, unless it held this call.
 */
export async function objectionToLinks(
  tool: ToolSpec,
  { args, caller, snapshot }: Starting,
  workspace: Resolver,
): Promise<string | undefined> {
  const linked: Record<string, string> = {};
  for (const name of tool.paths ?? []) {
    const spelled = args[name];
    if (typeof spelled !== 'string') continue;
    const real = await workspace.resolve(spelled).catch((error: unknown) => {
      // The tool refuses such a path itself, and says why.
      if (!isFault(error, 'tool_failed', 'invalid_arguments')) throw error;
    });
    if (real && real !== workspace.normalise(spelled)) linked[name] = real;
  }
  const targets = Object.values(linked);
  if (targets.length === 0) return undefined;

  const judge = (given: JsonObject): DecisionStep[] =>
    [rulesCheck, gitSettingsCheck]
      .flatMap((check) => check({ args: given, workspace }, caller, tool, snapshot))
      .filter(objects);
  const approved = new Set(judge(args).map(ruleOf));
  const objection = judge({ ...args, ...linked }).find(
    (step) => step.effect !== 'ask' || !approved.has(ruleOf(step)),
  );
  if (!objection) return undefined;
  const advice = objection.effect === 'ask' ? ' Name it by its own path, to ask for approval.' : '';
  return `A link leads to ${targets.join(' and ')}, which policy guards. ${objection.detail}${advice}`;
}
