import { type ReactNode, useEffect, useId, useLayoutEffect, useState } from 'react';
import { useBlocker } from 'react-router';
import { placeOf } from './address.ts';
import { Modal, Warning } from './modal.tsx';

const unsaved = new Set<string>();

/** While it holds, leaving the page, the tab or the drawer asks first. */
export function useUnsaved(isUnsaved: boolean): void {
  const id = useId();
  useLayoutEffect(() => {
    if (isUnsaved) unsaved.add(id);
    return () => void unsaved.delete(id);
  }, [id, isUnsaved]);
}

/** For leaving once a draft is saved, or what it edits is removed. */
export const forgetUnsaved = (): void => unsaved.clear();

function DiscardWarning({ onAnswer }: { onAnswer: (isYes: boolean) => void }): ReactNode {
  return (
    <Warning title="Discard your changes?" no="Keep editing" yes="Discard" onAnswer={onAnswer}>
      What you have entered is not saved.
    </Warning>
  );
}

/** For a way out that is no navigation. `warning` is to be rendered. */
export function useGuarded(leave: () => void): { begin: () => void; warning: ReactNode } {
  const [isAsking, setAsking] = useState(false);
  function answer(isYes: boolean): void {
    setAsking(false);
    if (isYes) leave();
  }
  return {
    begin: () => (unsaved.size > 0 ? setAsking(true) : leave()),
    warning: isAsking && <DiscardWarning onAnswer={answer} />,
  };
}

function holdTab(event: Event): void {
  if (unsaved.size > 0) event.preventDefault();
}

export function UnsavedGuard(): ReactNode {
  const { state, proceed, reset } = useBlocker(
    ({ currentLocation, nextLocation }) =>
      unsaved.size > 0 && placeOf(currentLocation) !== placeOf(nextLocation),
  );
  useEffect(() => {
    addEventListener('beforeunload', holdTab);
    return () => removeEventListener('beforeunload', holdTab);
  }, []);
  if (state !== 'blocked') return null;
  return <DiscardWarning onAnswer={(isYes) => (isYes ? proceed() : reset())} />;
}

interface DialogProps {
  title: string;
  isUnsaved: boolean;
  onClose: () => void;
  children: ReactNode;
}

/** A dialog with no address of its own. Escape asks before it throws away what was typed. */
export function Dialog({ title, isUnsaved, onClose, children }: DialogProps): ReactNode {
  const [isLeaving, setLeaving] = useState(false);
  useUnsaved(isUnsaved);
  return (
    <Modal label={title} look="question" onClose={isUnsaved ? () => setLeaving(true) : onClose}>
      <h2>{title}</h2>
      {children}
      {isLeaving && (
        <DiscardWarning onAnswer={(isYes) => (isYes ? onClose() : setLeaving(false))} />
      )}
    </Modal>
  );
}
