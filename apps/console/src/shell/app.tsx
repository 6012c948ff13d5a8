import { QueryClient, QueryClientProvider } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import { createBrowserRouter, Navigate, Route, RouterProvider, Routes } from 'react-router';
import { ActorContext, SLOW_MS, useActor, useList, useRead } from '../api/hooks.ts';
import { signOut } from '../api/company-sign-in.ts';
import { useSession } from '../api/session.ts';
import { TenantsPage } from '../access/tenants.page.tsx';
import { homeOf } from '../ui/address.ts';
import { Loaded, Problem } from '../ui/states.tsx';
import { Toasts } from '../ui/toasts.tsx';
import { Frame } from './frame.tsx';
import { SignIn } from './sign-in.tsx';
import { OwnTenantOnly } from './tenant-notices.tsx';

export function App(): ReactNode {
  // Only this kind of router can hold back a navigation.
  const [router] = useState(() => createBrowserRouter([{ path: '*', Component: Entrance }]));
  return <RouterProvider router={router} useTransitions={false} />;
}

function Entrance(): ReactNode {
  const { key, ...news } = useSession();
  return key ? <Session key={key} /> : <SignIn {...news} />;
}

/** Each key has a cache of its own, so nothing read with one is shown to the next. */
function Session(): ReactNode {
  const [queries] = useState(
    () =>
      new QueryClient({
        defaultOptions: {
          queries: { retry: false, networkMode: 'always' },
          mutations: { networkMode: 'always', gcTime: 0 },
        },
      }),
  );
  return (
    <QueryClientProvider client={queries}>
      <SignedIn />
      <Toasts />
    </QueryClientProvider>
  );
}

function SignedIn(): ReactNode {
  // A person's role changes with their binding, and the buttons must follow.
  const {
    data: actor,
    error,
    refetch,
  } = useRead('GET /v1/admin/whoami', {}, { refreshMs: SLOW_MS });
  if (actor) {
    return (
      <ActorContext value={actor}>
        <Routes>
          <Route
            path="/console/:tenant/*"
            element={
              <OwnTenantOnly>
                <Frame />
              </OwnTenantOnly>
            }
          />
          <Route path="*" element={<Landing />} />
        </Routes>
      </ActorContext>
    );
  }
  return (
    error && (
      <main className="gate">
        <div className="stack">
          <h1>Toolplane</h1>
          <Problem error={error} retry={refetch} />
          <button type="button" onClick={signOut}>
            Use another key
          </button>
        </div>
      </main>
    )
  );
}

function Landing(): ReactNode {
  const { tenant } = useActor();
  const tenants = useList('GET /v1/admin/tenants', { page_size: 1 }, { enabled: !tenant });
  if (tenant) return <Navigate replace to={homeOf(tenant)} />;
  return (
    <main>
      <Loaded from={tenants}>
        {([first]) => (first ? <Navigate replace to={homeOf(first.name)} /> : <TenantsPage />)}
      </Loaded>
    </main>
  );
}
