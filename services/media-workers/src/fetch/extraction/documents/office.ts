import { Fault, messageOf } from '#contracts';
import { type Conversion, type Job, unreadableType } from '../extraction.types.ts';
import { SinkFull, type TextSink } from '../text-sink.ts';
import { OfficeArchive, targetsOf } from './office-archive.ts';
import { Reading } from './office-reading.ts';
import { eachPage } from './pages.ts';
import { readWorkbook } from './workbook.ts';

/** By the folder of the archive's main part. */
const KINDS = [
  { folder: 'word/', format: 'docx', read: readDocument },
  { folder: 'xl/', format: 'xlsx', read: readWorkbook },
  { folder: 'ppt/', format: 'pptx', read: readSlides },
] as const;

export async function readOffice(job: Job, sink: TextSink, conversion: Conversion): Promise<void> {
  let reading: Reading | undefined;
  try {
    reading = new Reading(await OfficeArchive.open(job.path), job, sink, conversion);
    const [main = ''] = targetsOf(await reading.archive.relationsOf(''), 'officeDocument');
    const kind = KINDS.find(({ folder }) => main.startsWith(folder) && main.endsWith('.xml'));
    if (!kind) throw unreadableType(job.mimeType);
    conversion.format = kind.format;
    await kind.read(reading, main);
  } catch (error) {
    if (error instanceof SinkFull || error instanceof Fault) throw error;
    throw new Fault('tool_failed', `The file could not be read: ${messageOf(error)}`);
  } finally {
    reading?.archive.close();
    const count = reading?.pictureCount ?? 0;
    if (count > 0)
      conversion.notes.push(`Pictures, charts or embedded files that were not read: ${count}.`);
  }
}

async function readDocument(reading: Reading, main: string): Promise<void> {
  const { archive, styles } = reading;
  const relations = await archive.relationsOf(main);
  for (const part of targetsOf(relations, 'styles')) await styles.readStyles(archive, part);
  for (const part of targetsOf(relations, 'numbering')) await styles.readNumbering(archive, part);
  await reading.writeText(main);
  const labels = {
    footnotes: '',
    endnotes: '',
    comments: '',
    header: 'Header: ',
    footer: 'Footer: ',
  };
  for (const [type, label] of Object.entries(labels)) {
    for (const part of targetsOf(relations, type)) {
      const { hasText } = await reading.writeText(part, label);
      if (hasText && !type.endsWith('notes')) reading.conversion.hasAsides = true;
    }
  }
}

/** In the order of the show, which is not that of the parts' names. */
async function readSlides(reading: Reading, main: string): Promise<void> {
  const { archive, job, sink, conversion } = reading;
  const relations = await archive.relationsOf(main);
  const slides: string[] = [];
  await archive.read(main, {
    open(name, { rid }) {
      if (name === 'sldId' && rid) slides.push(relations.get(rid)?.target ?? '');
    },
  });
  await eachPage(
    { noun: 'slide', count: slides.length },
    job,
    sink,
    conversion,
    async (number, heading) => {
      const slide = slides[number - 1] ?? '';
      reading.writeHeading(heading());
      await reading.writeText(slide);
      const attached = await archive.relationsOf(slide);
      for (const notes of targetsOf(attached, 'notesSlide'))
        await reading.writeText(notes, 'Notes: ');
    },
  );
}
