import type { ReactNode } from 'react';
import { isOvertaken } from '../api/client.ts';
import { useWrite } from '../api/hooks.ts';
import { Diff } from '../ui/changes.tsx';
import { Problem } from '../ui/states.tsx';
import type { Conflict, Draft } from './draft.ts';
import { OPEN_LISTS, OpenListContext } from './lists.tsx';
import { same } from './overlay.ts';
import { Form } from './schema-form.tsx';

interface SaveFormProps<Answer> {
  /** Of the button that saves. */
  label: string;
  save: () => Promise<Answer>;
  done?: string;
  onSaved: (answer: Answer) => void;
  draft?: Draft;
  /** Other buttons. */
  actions?: ReactNode;
  isShort?: boolean;
  children: ReactNode;
}

/** A form that stores something, and offers a way on when someone else has saved first. */
export function SaveForm<Answer>(props: SaveFormProps<Answer>): ReactNode {
  const { label, save, done, onSaved, draft, actions, isShort, children } = props;
  const write = useWrite(save, done);
  const conflict = write.isPending ? undefined : draft?.conflict;
  const footer = (
    <>
      <Problem error={conflict && write.error && isOvertaken(write.error) ? null : write.error} />
      {draft && conflict && <ConflictNotice {...conflict} draft={draft} onAnswer={write.reset} />}
      <button className="primary" disabled={write.isPending}>
        {label}
      </button>
      {actions}
    </>
  );
  const submit = (): void => write.mutate(undefined, { onSuccess: (answer) => onSaved(answer) });
  return (
    <Form onSubmit={submit} footer={footer} isShort={isShort}>
      {/* What was typed while a save is on its way would be neither sent nor kept. */}
      <div className="stack" inert={write.isPending} onInput={draft?.begin}>
        <OpenListContext value={OPEN_LISTS}>{children}</OpenListContext>
      </div>
    </Form>
  );
}

function ConflictNotice(props: Conflict & { draft: Draft; onAnswer: () => void }): ReactNode {
  const { theirs, clashes, resolve, draft, onAnswer } = props;
  const isUnseen = same(draft.base, theirs);
  const what = isUnseen ? 'replaced a secret here' : theirs ? 'changed this' : 'removed this';
  const answer = (step: () => void) => (): void => {
    step();
    onAnswer();
  };
  return (
    <div className="notice warning conflict" role="alert">
      <p>Someone else has {what} since you began. Your draft is not saved.</p>
      {theirs && !isUnseen && (
        <details>
          <summary>Their changes</summary>
          <Diff brief before={draft.base} after={theirs} />
        </details>
      )}
      {clashes.length > 0 && (
        <p>
          Your draft would take the place of their <code>{clashes.join(', ')}</code>.
        </p>
      )}
      <div className="row">
        <button type="button" onClick={answer(resolve)}>
          {theirs ? 'Lay my draft over the new version' : 'Keep my draft, to create it again'}
        </button>
        <button type="button" onClick={answer(draft.discard)}>
          Discard my draft
        </button>
      </div>
    </div>
  );
}
