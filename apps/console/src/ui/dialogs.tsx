import { X } from 'lucide-react';
import { type ReactNode, useLayoutEffect, useRef, useState } from 'react';
import { isOvertaken, type Route } from '../api/client.ts';
import { type Done, useMay, useWrite } from '../api/hooks.ts';
import { useAddress } from './address.ts';
import { Problem } from './states.tsx';
import { announce } from './toasts.tsx';

interface ModalProps {
  label: string;
  look: string;
  onClose: () => void;
  children: ReactNode;
}

/** The browser's own dialog keeps the focus inside, closes on Escape and gives the focus back. */
export function Modal({ label, look, onClose, children }: ModalProps): ReactNode {
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const element = dialog.current;
    element?.showModal();
    return () => element?.close();
  }, []);
  return (
    <dialog
      ref={dialog}
      className={look}
      aria-label={label}
      onCancel={(event) => {
        event.preventDefault();
        event.stopPropagation();
        onClose();
      }}
      onMouseDown={({ target, currentTarget }) => {
        // A stray click beside a form must not throw away what was typed.
        if (target === currentTarget && !currentTarget.querySelector('form')) onClose();
      }}
    >
      <div>{children}</div>
    </dialog>
  );
}

export function useCloseDrawer(): () => void {
  const address = useAddress();
  return () => address.set({ open: '', new: '' });
}

interface DrawerProps {
  title: string;
  aside?: ReactNode;
  children: ReactNode;
}

/** Shows what the address names under `open`, or a form when it says `new`. */
export function Drawer({ title, aside, children }: DrawerProps): ReactNode {
  const close = useCloseDrawer();
  const isNew = useAddress().get('new') !== '';
  if (!useMay() && isNew) return null;
  return (
    <Modal label={title} look="drawer" onClose={close}>
      <header>
        <h2>{title}</h2>
        {aside}
        <button type="button" className="icon" aria-label="Close" onClick={close}>
          <X />
        </button>
      </header>
      <div className="stack">{children}</div>
    </Modal>
  );
}

interface ActionProps<Answer> {
  /** Holds back the answer to `confirm` while what it shows is still on its way. */
  isLoading?: boolean;
  label: string;
  done?: Done<Answer>;
  run: (note: string) => Promise<Answer>;
  look?: string;
  /** The route that it uses, if that is not for every administrator and them alone. */
  needs?: Route;
  /** What will happen, to be confirmed first. */
  confirm?: ReactNode;
  /** Asks for a line of text with this label. */
  note?: string;
}

/** A button that makes a change. Its question stays open only for a failure that a retry may mend. */
export function Action<Answer>(props: ActionProps<Answer>): ReactNode {
  const { label, done, run, look, confirm, note, isLoading } = props;
  const [isAsking, setAsking] = useState(false);
  const [text, setText] = useState('');
  const write = useWrite(run, done);
  if (!useMay(props.needs)) return null;
  const close = (): void => setAsking(false);
  function onError(error: Error): void {
    if (confirm && !isOvertaken(error)) return;
    close();
    announce(error.message, 'bad');
  }
  const act = (): void => write.mutate(text.trim(), { onSuccess: close, onError });
  function begin(): void {
    write.reset();
    setText('');
    if (confirm) setAsking(true);
    else act();
  }
  return (
    <>
      <button type="button" className={look} disabled={write.isPending} onClick={begin}>
        {label}
      </button>
      {isAsking && (
        <Modal label={label} look="question" onClose={close}>
          <h2>{label}</h2>
          {confirm && <div className="stack">{confirm}</div>}
          {note && (
            <label className="field">
              {note}
              <textarea rows={2} value={text} onChange={({ target }) => setText(target.value)} />
            </label>
          )}
          <Problem error={write.error} />
          <div className="row end">
            <button type="button" onClick={close}>
              Go back
            </button>
            <button
              type="button"
              className={look === 'danger' ? 'danger solid' : 'primary'}
              disabled={write.isPending || isLoading}
              onClick={act}
            >
              {label}
            </button>
          </div>
        </Modal>
      )}
    </>
  );
}
