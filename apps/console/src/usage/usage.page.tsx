import type { ReactNode } from 'react';
import { TabbedPage } from '../ui/page.tsx';
import { Budgets } from './budgets.tsx';
import { Spending } from './spending.tsx';

export function UsagePage(): ReactNode {
  return (
    <TabbedPage
      title="Usage"
      about="What this tenant's calls used and cost, and what stops them from spending more."
      view="usage"
      tabs={[
        { title: 'Spending', path: '', content: <Spending /> },
        { title: 'Budgets', path: 'budgets', content: <Budgets /> },
      ]}
    />
  );
}
