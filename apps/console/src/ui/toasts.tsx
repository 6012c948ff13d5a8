import { X } from 'lucide-react';
import { type ReactNode, useEffect, useState, useSyncExternalStore } from 'react';
import { createPortal } from 'react-dom';
import { topDialog } from './modal.tsx';

const GOOD_NEWS_MS = 6_000;
const TOASTS_MAX = 4;

/** Good news fades. Anything else stays until it is dismissed. */
export interface News {
  text: string;
  tone: 'good' | 'warning' | 'bad';
}

let show: ((news: News) => void) | undefined;

export function announce(text: string, tone: News['tone'] = 'good'): void {
  show?.({ text, tone });
}

/** Good news gives way first. */
function withNews(shown: News[], news: News): News[] {
  const others = shown.filter(({ text }) => text !== news.text);
  const spare = others.find(({ tone }) => tone === 'good') ?? others[0];
  return [...others.filter((each) => others.length < TOASTS_MAX || each !== spare), news];
}

function watchDialogs(onChange: () => void): () => void {
  const observer = new MutationObserver(onChange);
  observer.observe(document.body, { subtree: true, childList: true, attributeFilter: ['open'] });
  return () => observer.disconnect();
}

/** Nothing outside the topmost dialog can be clicked or is read aloud. */
const topLayer = (): Element => topDialog() ?? document.body;

const lift = (region: HTMLElement | null): void => {
  if (region?.isConnected) region.showPopover();
};

export function Toasts(): ReactNode {
  const [shown, setShown] = useState<News[]>([]);
  const dismiss = (news: News): void => setShown((all) => all.filter((each) => each !== news));
  useEffect(() => {
    show = (news) => {
      setShown((all) => withNews(all, news));
      if (news.tone === 'good') setTimeout(() => dismiss(news), GOOD_NEWS_MS);
    };
  }, []);
  return createPortal(
    <section ref={lift} className="toasts" popover="manual" role="status" aria-label="Messages">
      {shown.map((news) => (
        <div key={news.text} className={`toast ${news.tone}`}>
          <p role={news.tone === 'bad' ? 'alert' : undefined}>{news.text}</p>
          {news.tone !== 'good' && (
            <button
              type="button"
              className="icon"
              aria-label="Dismiss"
              onClick={() => dismiss(news)}
            >
              <X />
            </button>
          )}
        </div>
      ))}
    </section>,
    useSyncExternalStore(watchDialogs, topLayer),
  );
}
