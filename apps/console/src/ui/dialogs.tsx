import { X } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Route } from '../api/client.ts';
import { useMay, useWrite } from '../api/hooks.ts';
import { useAddress } from './address.ts';
import { Modal } from './modal.tsx';
import { ask, type Change } from './question.tsx';
import { announce } from './toasts.tsx';
import { forgetUnsaved } from './unsaved.tsx';

const NO_DRAWER = { open: '', new: '' };

/** For a drawer whose work is done: it does not ask about a draft. */
export function useCloseDrawer(): () => void {
  const address = useAddress();
  return () => {
    forgetUnsaved();
    address.set(NO_DRAWER);
  };
}

interface DrawerProps {
  title: string;
  aside?: ReactNode;
  children: ReactNode;
}

/** Shows what the address names under `open`, or a form when it says `new`. */
export function Drawer({ title, aside, children }: DrawerProps): ReactNode {
  const address = useAddress();
  const leave = (): void => address.set(NO_DRAWER);
  if (!useMay() && address.get('new')) return null;
  return (
    <Modal label={title} look="drawer" onClose={leave}>
      <header>
        <h2>{title}</h2>
        {aside}
        <button type="button" className="icon" aria-label="Close" onClick={leave}>
          <X />
        </button>
      </header>
      <div className="stack">{children}</div>
    </Modal>
  );
}

interface ActionProps<Answer, Shown> extends Change<Answer, Shown> {
  /** The route that it uses, if that is not for every administrator and them alone. */
  needs?: Route;
}

/** A button that makes a change, after a question if there is something to confirm. */
export function Action<Answer, Shown>({ needs, ...change }: ActionProps<Answer, Shown>): ReactNode {
  const { label, look, confirm, preview, run, done } = change;
  const write = useWrite(() => run(''), done);
  if (!useMay(needs)) return null;
  function begin(): void {
    if (confirm || preview) ask(change);
    else
      write.mutate(undefined, {
        onError: ({ message }) => announce(`${label}: ${message}`, 'bad'),
      });
  }
  return (
    <button type="button" className={look} disabled={write.isPending} onClick={begin}>
      {label}
    </button>
  );
}
