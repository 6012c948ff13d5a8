import type { ConfigCache } from '#config-cache';
import type { AuditPage } from '#contracts';
import type { Database } from '#event-store';
import { recordIdAt } from '../record-id.ts';
import { checkHead, checkSeals } from './chain.check.ts';
import { readCheckpoint, readHead } from './chain-store.ts';
import { type Inspection, report } from './inspection.ts';
import { badPageToken, JOURNAL_END } from '../window.ts';
import { checkRecords } from './records.check.ts';
import { formatHead, GENESIS, type Link, parseHead } from './seal.ts';

const PAGE_MS = 2_000;

/** First the chain is followed, and then the calls are compared with it. */
type Cursor = { after: Link } | { from: string };

export class Verifier {
  constructor(
    private readonly database: Database,
    private readonly config: ConfigCache,
  ) {}

  async head(tenant: string): Promise<string> {
    await this.config.snapshot(tenant);
    return formatHead(await readHead(this.database, tenant));
  }

  /** Works for `pageMs`, in short steps. */
  async verify(
    tenant: string,
    { head, page_token }: { head?: string; page_token?: string },
    pageMs: number = PAGE_MS,
  ): Promise<AuditPage> {
    const endMs = performance.now() + pageMs;
    const page = emptyPage();
    const expected = head === undefined ? undefined : parseHead(head);
    let cursor: Cursor | undefined = page_token ? parseCursor(page_token) : { after: GENESIS };
    if (!page_token) {
      await this.inspect(tenant, page, async (inspection, isGenuine) => {
        if (!isGenuine) report(page, 'broken_chain', 'The checkpoint is not as it was written.');
        if (expected) await checkHead(inspection, expected);
      });
    }
    do {
      const at: Cursor = cursor;
      cursor = await this.inspect(tenant, page, (inspection) => step(inspection, at));
    } while (cursor && performance.now() < endMs);
    return { ...page, next_page_token: cursor ? formatCursor(cursor) : '' };
  }

  private async inspect<Value>(
    tenant: string,
    page: AuditPage,
    check: (inspection: Inspection, isCheckpointGenuine: boolean) => Promise<Value>,
  ): Promise<Value> {
    const cipher = await this.config.cipherOf(tenant);
    return this.database.transaction(async (sql) => {
      await sql.query('SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY');
      const genuine = await readCheckpoint(sql, tenant, cipher);
      const checkpoint = genuine ?? GENESIS;
      if (checkpoint !== GENESIS) {
        page.pruned_before = new Date(checkpoint.pruned_before_ms).toISOString();
      }
      return check({ sql, tenant, cipher, checkpoint, page }, genuine !== undefined);
    });
  }
}

async function step(inspection: Inspection, cursor: Cursor): Promise<Cursor | undefined> {
  if ('after' in cursor) {
    const after = await checkSeals(inspection, cursor.after);
    return after ? { after } : { from: '' };
  }
  const oldest = recordIdAt(inspection.checkpoint.pruned_before_ms);
  const from = await checkRecords(inspection, cursor.from > oldest ? cursor.from : oldest);
  return from === JOURNAL_END ? undefined : { from };
}

function formatCursor(cursor: Cursor): string {
  if ('from' in cursor) return `calls.${cursor.from}`;
  return `seals.${cursor.after.sequence}.${cursor.after.mac}`;
}

function parseCursor(token: string): Cursor {
  const [, from] = /^calls\.(.*)$/s.exec(token) ?? [];
  if (from !== undefined && from < JOURNAL_END) return { from };
  const [, sequence, mac = ''] = /^seals\.(\d{1,15})\.(.*)$/s.exec(token) ?? [];
  if (sequence === undefined) throw badPageToken();
  return { after: { sequence: Number(sequence), mac } };
}

const emptyPage = (): AuditPage => ({
  counts: { seals: 0, verified: 0, erased: 0, unsealed: 0, findings: 0 },
  findings: [],
  head: '',
  pruned_before: '',
  notes: [],
  next_page_token: '',
});
