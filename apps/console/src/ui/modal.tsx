import { type ReactNode, useEffect, useEffectEvent, useLayoutEffect, useRef } from 'react';

interface ModalProps {
  label: string;
  look: string;
  onClose: () => void;
  children: ReactNode;
}

export const topDialog = (): Element | undefined =>
  [...document.querySelectorAll('dialog:modal')].at(-1);

/** The browser's own dialog keeps the focus inside, and gives it back. */
export function Modal({ label, look, onClose, children }: ModalProps): ReactNode {
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const element = dialog.current;
    element?.showModal();
    return () => element?.close();
  }, []);
  // Left to the browser, a repeated Escape closes a dialog without asking the page.
  const takeEscape = useEffectEvent((event: KeyboardEvent) => {
    if (event.key !== 'Escape' || event.defaultPrevented || topDialog() !== dialog.current) return;
    event.preventDefault();
    onClose();
  });
  useEffect(() => {
    addEventListener('keydown', takeEscape);
    return () => removeEventListener('keydown', takeEscape);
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
        // A stray click must close neither a form nor what cannot be shown again.
        if (target === currentTarget && !currentTarget.querySelector('form, [data-once]'))
          onClose();
      }}
    >
      <div>{children}</div>
    </dialog>
  );
}

interface WarningProps {
  title: string;
  /** The safe answer, which Escape and Enter give too. */
  no: string;
  yes: string;
  onAnswer: (isYes: boolean) => void;
  children: ReactNode;
}

/** Asks before a step that sends nothing, but is easily taken by mistake. */
export function Warning({ title, no, yes, onAnswer, children }: WarningProps): ReactNode {
  return (
    <Modal label={title} look="question" onClose={() => onAnswer(false)}>
      <h2>{title}</h2>
      <p>{children}</p>
      <div className="row end">
        <button type="button" onClick={() => onAnswer(false)}>
          {no}
        </button>
        <button type="button" className="danger solid" onClick={() => onAnswer(true)}>
          {yes}
        </button>
      </div>
    </Modal>
  );
}
