import { isFault, ok, type Result } from '#contracts';
import { failedOutput, type ToolOutput, type ToolRunner } from '#tool-kit';
import type { LastingSandboxes } from './lasting-sandboxes.ts';

function withNotices(result: Result<ToolOutput>, notices: string[]): Result<ToolOutput> {
  if (notices.length === 0) return result;
  const output = result.ok ? result.value : failedOutput(result.error);
  const text = `[${notices.join(' ')}]\n`;
  const parts = output.parts && [{ before: '', text, after: '' }, ...output.parts];
  return ok({ ...output, forLlm: text + output.forLlm, parts });
}

function passOn(heldBy: string): Result<ToolOutput> {
  const message = "The workspace's sandbox is moving between servers, so nothing ran. Try again.";
  return ok({ ...failedOutput({ code: 'unavailable', message }), heldBy });
}

/** Runs a call only on the replica that has its workspace's sandbox, and tells of what was lost. */
export const routed = (sandboxes: LastingSandboxes, runner: ToolRunner): ToolRunner => ({
  runs: (tool) => runner.runs(tool),
  run: (tool, args, context) =>
    sandboxes.visit(
      context,
      async (sandbox) => {
        const result = await runner.run(tool, args, context).catch((error: unknown) => {
          if (!isFault(error)) throw error;
          return ok(failedOutput(error.failure));
        });
        const willBeRead = !context.signal.aborted && !sandbox.isEnding;
        return withNotices(result, willBeRead ? await sandbox.takeNotices() : []);
      },
      passOn,
    ),
});
