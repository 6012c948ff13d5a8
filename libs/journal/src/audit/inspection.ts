import type { AuditPage } from '#contracts';
import type { Cipher, Sql } from '#event-store';
import type { Checkpoint } from './seal.ts';

const FINDINGS_LISTED_MAX = 100;

type FindingKind = 'changed' | 'removed' | 'inserted' | 'broken_chain' | 'head_missing';

/** What a check works with. `sql` sees the database as it was at one moment. */
export interface Inspection {
  sql: Sql;
  tenant: string;
  cipher: Cipher;
  checkpoint: Checkpoint;
  page: AuditPage;
}

export function report(page: AuditPage, kind: FindingKind, detail: string, recordId = ''): void {
  page.counts.findings += 1;
  if (page.findings.length >= FINDINGS_LISTED_MAX) return;
  page.findings.push({ kind, record_id: recordId, detail });
}
