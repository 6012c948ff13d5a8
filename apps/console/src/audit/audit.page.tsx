import type { ReactNode } from 'react';
import { TabbedPage } from '../ui/page.tsx';
import { Erasures } from './erasures.tsx';
import { JournalExport } from './journal-export.tsx';
import { Verification } from './verification.tsx';

export function AuditPage(): ReactNode {
  const journal = (
    <div className="columns leading top">
      <Verification />
      <JournalExport />
    </div>
  );
  return (
    <TabbedPage
      title="Audit"
      about="Prove that the journal is as it was written, take a copy, or remove a person from it."
      view="audit"
      tabs={[
        { title: 'Journal', path: '', content: journal },
        { title: 'Erasure', path: 'erasure', content: <Erasures /> },
      ]}
    />
  );
}
