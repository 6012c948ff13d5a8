import { readLink } from './chain-store.ts';
import { type Inspection, report } from './inspection.ts';
import { formatHead, type Link, macOf, type Seal } from './seal.ts';

const SEALS_PER_STEP_MAX = 1_000;
const BYTES_PER_STEP_MAX = 4 * 2 ** 20;

const SEALS_SQL = `
  SELECT sequence, first_ms, last_ms, entries, mac FROM (
    SELECT *, sum(octet_length(entries)) OVER (ORDER BY sequence) - octet_length(entries) AS before
    FROM gateway.audit_seals WHERE tenant = $1 AND sequence > $2 ORDER BY sequence LIMIT $3) AS seal
  WHERE before < $4 ORDER BY sequence`;

/** Checks the next few seals. Returns the last of them, or nothing at the end of the chain. */
export async function checkSeals(
  { sql, tenant, cipher, checkpoint, page }: Inspection,
  after: Link,
): Promise<Link | undefined> {
  let previous = after.sequence > checkpoint.sequence ? after : checkpoint;
  const values = [tenant, previous.sequence, SEALS_PER_STEP_MAX, BYTES_PER_STEP_MAX];
  const seals = await sql.query<Seal>(SEALS_SQL, values);
  for (const seal of seals) {
    if (seal.sequence !== previous.sequence + 1) {
      const gap = `Seals ${previous.sequence + 1} to ${seal.sequence - 1} are missing.`;
      report(page, 'broken_chain', gap);
    } else if (seal.mac !== macOf(cipher, previous, seal)) {
      report(page, 'broken_chain', `Seal ${seal.sequence} is not as it was written.`);
    }
    previous = seal;
  }
  page.counts.seals += seals.length;
  page.head = formatHead(previous);
  if (previous === checkpoint && checkpoint.pruned_before_ms > 0) {
    report(page, 'broken_chain', 'No seal follows the checkpoint, though retention keeps one.');
  }
  return seals.length > 0 ? previous : undefined;
}

/** A chain that was cut short is still a chain. Only a head that was kept elsewhere shows the cut. */
export async function checkHead(
  { sql, tenant, checkpoint, page }: Inspection,
  head: Link,
): Promise<void> {
  if (head.sequence < checkpoint.sequence) {
    page.notes.push('The given head is older than the checkpoint, so it could not be compared.');
    return;
  }
  const isCheckpoint = head.sequence === checkpoint.sequence;
  const found = isCheckpoint ? checkpoint : await readLink(sql, tenant, head.sequence);
  if (found?.mac === head.mac) return;
  const cause = "The journal was cut short or replaced, or the head is another tenant's.";
  report(page, 'head_missing', `Seal ${head.sequence} of the given head is not here. ${cause}`);
}
