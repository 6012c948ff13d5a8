import { type ReactNode, useEffect, useRef, useState } from 'react';

const SHOWN_MS = { good: 4_000, warning: 15_000 };
const TOASTS_MAX = 4;

interface Toast {
  id: number;
  text: string;
  tone: keyof typeof SHOWN_MS;
}

let show: ((toast: Toast) => void) | undefined;
let lastId = 0;

export function announce(text: string, tone: Toast['tone'] = 'good'): void {
  lastId += 1;
  show?.({ id: lastId, text, tone });
}

export function Toasts(): ReactNode {
  const [toasts, setToasts] = useState<Toast[]>([]);
  const region = useRef<HTMLDivElement>(null);
  useEffect(() => {
    region.current?.showPopover();
    show = (toast) => {
      // Showing it anew lifts it above an open drawer.
      region.current?.hidePopover();
      region.current?.showPopover();
      setToasts((all) => [...all, toast].slice(-TOASTS_MAX));
      const dismiss = (): void => setToasts((all) => all.filter((each) => each !== toast));
      setTimeout(dismiss, SHOWN_MS[toast.tone]);
    };
  }, []);
  return (
    <div ref={region} className="toasts" popover="manual" role="status">
      {toasts.map(({ id, text, tone }) => (
        <p key={id} className={`toast ${tone}`}>
          {text}
        </p>
      ))}
    </div>
  );
}
