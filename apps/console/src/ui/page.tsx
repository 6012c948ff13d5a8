import { type ReactNode, useEffect } from 'react';
import { NavLink, Route, Routes } from 'react-router';
import { useLinks } from './address.ts';
import { Empty } from './states.tsx';

interface PageProps {
  title: string;
  about?: ReactNode;
  actions?: ReactNode;
  /** Each tab's title and address. */
  tabs?: Record<string, string>;
  children: ReactNode;
}

export function Page({ title, about, actions, tabs, children }: PageProps): ReactNode {
  useEffect(() => {
    document.title = `${title} · Toolplane`;
  }, [title]);
  return (
    <div className="page">
      <header>
        <div>
          <h1>{title}</h1>
          {about && <p className="muted">{about}</p>}
        </div>
        {actions && <div className="row">{actions}</div>}
      </header>
      {tabs && (
        <nav className="tabs" aria-label={`Parts of ${title}`}>
          {Object.entries(tabs).map(([name, to]) => (
            <NavLink key={name} to={to} end>
              {name}
            </NavLink>
          ))}
        </nav>
      )}
      {children}
    </div>
  );
}

interface SectionProps {
  title: string;
  aside?: ReactNode;
  /** Draws a frame around it. */
  card?: boolean;
  children: ReactNode;
}

export function Section({ title, aside, card, children }: SectionProps): ReactNode {
  return (
    <section className={card ? 'section card' : 'section'}>
      <header>
        <h2>{title}</h2>
        {aside}
      </header>
      {children}
    </section>
  );
}

export function Toolbar({ about, children }: { about?: string; children?: ReactNode }): ReactNode {
  return (
    <div className="toolbar">
      {about && <p className="muted">{about}</p>}
      {children}
    </div>
  );
}

export function NoSuchPage(): ReactNode {
  return (
    <Page title="No such page">
      <Empty title="There is nothing at this address">It may need another kind of key.</Empty>
    </Page>
  );
}

interface TabbedPageProps extends Omit<PageProps, 'tabs' | 'children'> {
  /** The view that the first tab is, and that the others lie under. */
  view: string;
  tabs: { title: string; path: string; content: ReactNode }[];
}

export function TabbedPage({ view, tabs, ...page }: TabbedPageProps): ReactNode {
  const link = useLinks();
  const links = tabs.map(({ title, path }) => [title, link(path ? `${view}/${path}` : view)]);
  return (
    <Page {...page} tabs={Object.fromEntries(links)}>
      <Routes>
        {tabs.map(({ path, content }) => (
          <Route key={path} path={path} element={content} />
        ))}
        <Route path="*" element={<Empty title="There is nothing at this address" />} />
      </Routes>
    </Page>
  );
}
