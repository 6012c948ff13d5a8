import { useQuery } from '@tanstack/react-query';
import { type ReactNode, useEffect, useId, useState } from 'react';
import { useLocation } from 'react-router';
import { isOvertaken } from '../api/client.ts';
import { type Done, useWrite } from '../api/hooks.ts';
import { placeOf } from './address.ts';
import { Loaded, Problem } from './states.tsx';
import { announce } from './toasts.tsx';
import { Dialog } from './unsaved.tsx';

export interface Change<Answer, Shown> {
  label: string;
  look?: string;
  /** What will happen, to be confirmed first. */
  confirm?: ReactNode;
  /** Works out what will happen. `run` gets what was shown, to hold the server to it. */
  preview?: { read: () => Promise<Shown>; show: (shown: Shown) => ReactNode };
  /** Asks for a line of text with this label. */
  note?: string;
  /** Makes the note one of these. */
  choices?: string[];
  run: (note: string, shown?: Shown) => Promise<Answer>;
  done?: Done<Answer>;
}

type Asked = (onClose: () => void) => ReactNode;

let show: ((asked: Asked) => void) | undefined;

/**
 * The question keeps the change as it is now. So no refresh can close it, nor bind it to a newer
 * version than the one that was on screen.
 */
export function ask<Answer, Shown>(change: Change<Answer, Shown>): void {
  show?.((onClose) => <Question {...change} onClose={onClose} />);
}

export function Questions(): ReactNode {
  const [asked, setAsked] = useState<Asked>();
  const place = placeOf(useLocation());
  useEffect(() => {
    show = (next) => setAsked(() => next);
  }, []);
  useEffect(() => () => setAsked(undefined), [place]);
  return asked?.(() => setAsked(undefined));
}

function Question<Answer, Shown>(
  props: Change<Answer, Shown> & { onClose: () => void },
): ReactNode {
  const { label, look, confirm, preview, note, choices, run, done, onClose } = props;
  const [text, setText] = useState('');
  const shown = useQuery({
    queryKey: ['preview', useId()],
    queryFn: () => preview?.read(),
    enabled: preview !== undefined,
    staleTime: 'static',
    gcTime: 0,
  });
  const write = useWrite(() => run(text.trim(), shown.data), done);
  function onError(error: Error): void {
    if (!isOvertaken(error)) return;
    if (preview) return void shown.refetch();
    onClose();
    announce(`${label}: ${error.message}`, 'bad');
  }
  const isShown = !preview || (shown.isSuccess && !shown.isFetching);
  return (
    <Dialog title={label} isUnsaved={text !== '' && !choices && !write.isPending} onClose={onClose}>
      {confirm && <div className="stack">{confirm}</div>}
      {preview && (
        <div className="stack">
          <Loaded from={shown}>{preview.show}</Loaded>
        </div>
      )}
      {note && <NoteField label={note} choices={choices} value={text} onChange={setText} />}
      {preview && write.error && isOvertaken(write.error) ? (
        <p className="notice warning" role="alert">
          Nothing was done, since someone else changed something meanwhile. Look at it again above.
        </p>
      ) : (
        <Problem error={write.error} />
      )}
      <div className="row end">
        <button type="button" onClick={onClose}>
          Go back
        </button>
        <button
          type="button"
          className={look === 'danger' ? 'danger solid' : 'primary'}
          disabled={write.isPending || !isShown || (choices && !text)}
          onClick={() => write.mutate(undefined, { onSuccess: onClose, onError })}
        >
          {label}
        </button>
      </div>
    </Dialog>
  );
}

interface NoteFieldProps {
  label: string;
  choices?: string[];
  value: string;
  onChange: (value: string) => void;
}

function NoteField({ label, choices, value, onChange }: NoteFieldProps): ReactNode {
  const id = useId();
  const change = ({ target }: { target: { value: string } }): void => onChange(target.value);
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      {choices ? (
        <select id={id} value={value} onChange={change}>
          <option value="">Choose…</option>
          {choices.map((choice) => (
            <option key={choice}>{choice}</option>
          ))}
        </select>
      ) : (
        <textarea id={id} rows={2} value={value} onChange={change} />
      )}
    </div>
  );
}
