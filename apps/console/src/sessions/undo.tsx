import type { ReactNode } from 'react';
import { isOvertaken, isUnanswered, newCallId } from '../api/client.ts';
import type { CallSummary, Restoration } from '../api/generated/api.ts';
import { useSend } from '../api/hooks.ts';
import { Action } from '../ui/dialogs.tsx';
import { plural } from '../ui/format.ts';
import { Exact } from '../ui/text.tsx';
import { FileList } from './changed-files.tsx';
import type { Session } from './session-link.ts';

const VERBS = { added: 'bring back', modified: 'put back', deleted: 'delete' };

/** `call_id` is the id under which it will be sent. */
type Preview = Restoration;

export function UndoButton({ call, session }: { call: CallSummary; session: Session }): ReactNode {
  const send = useSend();
  const { agent_id, user_id, session_key } = session;
  const ask = (terms: object): Promise<Restoration> =>
    send('POST /v1/workspace/restore', {
      body: { context: { agent_id, user_id, session_key }, before_call_id: call.call_id, ...terms },
    });
  const read = async (): Promise<Preview> => ({
    ...(await ask({ dry_run: true })),
    call_id: newCallId(),
  });
  async function restore(preview: Preview): Promise<Restoration> {
    let answer: Restoration;
    do answer = await ask({ call_id: preview.call_id, if_plan: preview.plan });
    while (answer.state !== 'finished');
    return answer;
  }
  async function run(_note: string, preview?: Preview): Promise<Restoration> {
    if (!preview) throw new Error('There is no preview, so nothing was restored.');
    return restore(preview).catch(async (error: Error) => {
      // After a lost reply the same id fetches the outcome. After a refusal it would only repeat that.
      if (!isUnanswered(error)) preview.call_id = newCallId();
      // A command that is still running is a conflict too, but leaves the preview true.
      const stillHolds = isOvertaken(error) && (await read()).plan === preview.plan;
      throw stillHolds ? new Error(error.message) : error;
    });
  }
  return (
    <Action
      label="Undo"
      confirm={
        <p>
          The workspace of {agent_id}
          {user_id && ` and ${user_id}`} goes back to how it was before this{' '}
          <code>{call.tool}</code>. That takes back later calls too, of any session. The undo can
          itself be undone.
        </p>
      }
      preview={{ read, show: (preview) => <Plan preview={preview} /> }}
      run={run}
      done={({ changes: { count } }) =>
        count > 0 ? `Restored ${plural(count, 'path')}.` : 'No file had to change.'
      }
    />
  );
}

function Plan({
  preview: { changes, not_covered, not_covered_count },
}: {
  preview: Preview;
}): ReactNode {
  return (
    <>
      <strong>
        {changes.count > 0
          ? `This changes ${plural(changes.count, 'path')}`
          : 'No file would change'}
      </strong>
      <FileList changes={changes} verbs={VERBS} />
      {not_covered_count > 0 && (
        <details>
          <summary>{plural(not_covered_count, 'path')} that no checkpoint covers</summary>
          <ul className="files">
            {not_covered.map(({ path, reason }) => (
              <li key={path}>
                <p>
                  <code>
                    <Exact text={path} />
                  </code>{' '}
                  <span className="muted">{reason}</span>
                </p>
              </li>
            ))}
          </ul>
        </details>
      )}
      <p className="hint">Memory, and whatever was sent or pushed, stay as they are.</p>
    </>
  );
}
