import type { Snapshot } from '#config';
import type { Caller, DecisionStep, JsonObject } from '#contracts';
import type { FilePatch } from '#patch';
import type { Call } from './decision.ts';
import { builtinNamed, listing, reading, type Use, usesOfFile } from './file-uses.ts';
import { hasRules, judgeUses } from './rules.check.ts';
import { judgeGitSettings } from './shell/git-settings.check.ts';

/** A call that `decide` has let through, and that is running. */
interface Running extends Pick<Call, 'workspace'> {
  caller: Caller;
  snapshot: Snapshot;
}

export const objects = ({ effect }: DecisionStep): boolean => effect !== 'allow';
export const ruleOf = ({ source }: DecisionStep): string => JSON.stringify(source);

/**
 * Which of the paths that a search comes upon it may show: those that could be searched by name,
 * and read. Nobody can be asked by then, so a rule that asks hides a path, unless it held this call.
 */
export function pathFilterOf(
  name: string,
  args: JsonObject,
  { caller, snapshot, workspace }: Running,
): (path: string, kind: 'file' | 'folder') => boolean {
  if (!hasRules(snapshot, caller)) return () => true;
  const tool = builtinNamed(name);
  const judge = (uses: Use[]): DecisionStep[] =>
    judgeUses(uses, workspace, caller, snapshot).filter(objects);
  const approved = new Set(judge([{ tool, args }]).map(ruleOf));
  return (path, kind) => {
    const plain = kind === 'file' ? [reading(path)] : name === 'glob' ? [listing(path)] : [];
    const steps = judge([{ tool, args: { ...args, path } }, ...plain]);
    return steps.every((step) => step.effect === 'ask' && approved.has(ruleOf(step)));
  };
}

/** For the file that a link in a patch leads to, which no approver was shown. */
export function mayPatch(
  file: FilePatch,
  args: JsonObject,
  { caller, snapshot, workspace }: Running,
): boolean {
  const uses = usesOfFile(file, args);
  return ![judgeUses, judgeGitSettings].some((judge) =>
    judge(uses, workspace, caller, snapshot).some(objects),
  );
}
