import type { ReactNode } from 'react';
import { Route, Routes } from 'react-router';
import { NoSuchPage } from '../ui/page.tsx';
import { ServersPage } from './servers.page.tsx';
import { SignInsPage } from './sign-ins.page.tsx';

export function McpPage(): ReactNode {
  return (
    <Routes>
      <Route index element={<ServersPage />} />
      <Route path="sign-ins" element={<SignInsPage />} />
      <Route path="*" element={<NoSuchPage />} />
    </Routes>
  );
}
