import { Menu } from 'lucide-react';
import { type ReactNode, useEffect, useState } from 'react';
import { Navigate, Route, Routes, useLocation } from 'react-router';
import { useTenant } from '../api/hooks.ts';
import { useLinks } from '../ui/address.ts';
import { Modal } from '../ui/modal.tsx';
import { NoSuchPage } from '../ui/page.tsx';
import { Questions } from '../ui/question.tsx';
import { UnsavedGuard } from '../ui/unsaved.tsx';
import { Boundary } from './boundary.tsx';
import { Palette } from './palette.tsx';
import { Brand, Sidebar } from './sidebar.tsx';
import { DisabledNotice } from './tenant-notices.tsx';
import { useViews } from './views.ts';

export function Frame(): ReactNode {
  const views = useViews();
  const link = useLinks();
  const tenant = useTenant();
  const { pathname, search } = useLocation();
  const [overlay, setOverlay] = useState<'menu' | 'palette'>();
  const close = (): void => setOverlay(undefined);
  useEffect(() => {
    function openPalette(event: KeyboardEvent): void {
      if (event.key !== 'k' || !(event.ctrlKey || event.metaKey)) return;
      event.preventDefault();
      setOverlay('palette');
    }
    addEventListener('keydown', openPalette);
    return () => removeEventListener('keydown', openPalette);
  }, []);
  useEffect(() => {
    scrollTo(0, 0);
  }, [pathname]);
  const sidebar = <Sidebar onSearch={() => setOverlay('palette')} onLeave={close} />;
  const start = views[0]?.path;
  return (
    <div className="frame">
      {/* Beside the page, since a navigation that overtakes this one would else leave it blank. */}
      {pathname.endsWith('/') && <Navigate replace to={pathname.slice(0, -1) + search} />}
      <aside>
        <a className="skip" href="#content">
          Skip to the page
        </a>
        {sidebar}
      </aside>
      <header>
        <Brand />
        <button type="button" className="icon" aria-label="Menu" onClick={() => setOverlay('menu')}>
          <Menu />
        </button>
      </header>
      <main id="content" tabIndex={-1}>
        <DisabledNotice />
        <Boundary key={tenant} place={pathname}>
          <Routes>
            {start && <Route index element={<Navigate replace to={link(start)} />} />}
            {views.map(({ path, Page }) => (
              <Route key={path} path={path && `${path}/*`} element={<Page />} />
            ))}
            <Route path="*" element={<NoSuchPage />} />
          </Routes>
        </Boundary>
      </main>
      <Questions />
      {overlay === 'palette' && <Palette onClose={close} />}
      {overlay === 'menu' && (
        <Modal label="Menu" look="menu" onClose={close}>
          {sidebar}
        </Modal>
      )}
      <UnsavedGuard />
    </div>
  );
}
