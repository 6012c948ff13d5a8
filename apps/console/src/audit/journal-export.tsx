import { Download } from 'lucide-react';
import type { ReactNode } from 'react';
import { download } from '../api/client.ts';
import { useTenant, useWrite } from '../api/hooks.ts';
import { useAddress } from '../ui/address.ts';
import { SelectFilter, TimeFilter } from '../ui/filters.tsx';
import { Section } from '../ui/page.tsx';
import { Problem } from '../ui/states.tsx';

const FORMATS: Record<string, string> = { jsonl: 'JSON Lines', csv: 'CSV' };
/** A browser may read the file after the click has returned. */
const FILE_KEPT_MS = 60_000;

function offer(file: Blob, name: string): void {
  const href = URL.createObjectURL(file);
  Object.assign(document.createElement('a'), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), FILE_KEPT_MS);
}

export function JournalExport(): ReactNode {
  const tenant = useTenant();
  const address = useAddress();
  const [since, until] = ['since', 'until'].map(address.get);
  const format = address.get('format') || 'jsonl';
  const name = `${tenant}-journal.${format}`;
  const exporting = useWrite(
    async () => {
      const file = await download(tenant, 'GET ~/audit/export', { format, since, until }).catch(
        ({ message }: Error) => {
          throw new Error(`${message} No file was saved.`);
        },
      );
      if (file.size > 0) offer(file, name);
      return file.size;
    },
    (size) =>
      size > 0
        ? `Exported ${name}.`
        : { text: 'No call was made in that time, so there is no file.', tone: 'warning' },
  );
  return (
    <Section card title="Export">
      <p className="muted">
        A line for each event, with its scrubbed arguments and result. The times are local. Leave
        them empty for all that is kept.
      </p>
      <div className="stack tight">
        <TimeFilter name="since" label="From" />
        <TimeFilter name="until" label="To" />
      </div>
      <div className="row">
        <SelectFilter
          name="format"
          label="Format"
          options={Object.keys(FORMATS)}
          show={(it) => FORMATS[it] ?? it}
        />
        <button type="button" disabled={exporting.isPending} onClick={() => exporting.mutate()}>
          <Download /> {exporting.isPending ? 'Exporting…' : 'Export'}
        </button>
      </div>
      <Problem error={exporting.error} />
      <p className="hint">
        The file is saved only once all of it has arrived. For gigabytes, use{' '}
        <code>toolplane audit export</code>.
      </p>
    </Section>
  );
}
