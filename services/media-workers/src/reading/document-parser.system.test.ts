import { execFileSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { beforeEach, describe, expect, it } from '@jest/globals';
import { LandlockSandbox } from '#sandbox';
import { Bench } from '../testing/bench.ts';
import { docxOf } from '../testing/office-samples.ts';
import { pdfOf } from '../testing/samples.ts';
import { DocumentParser } from './document-parser.ts';

const bench = new Bench();
const CLOUD = 'From the provider';
const pdf = pdfOf('The first page has words', 'The second page too');
const BOTH_PAGES =
  '--- Page 1 of 2 ---\n\nThe first page has words\n\n--- Page 2 of 2 ---\n\nThe second page too';

beforeEach(() => {
  bench.giveKeys('gemini');
  bench.fake.on('POST /gemini/models/gemini-3.8-flash:generateContent', {
    json: { candidates: [{ content: { parts: [{ text: CLOUD }] } }] },
  });
});

async function read(bytes: Buffer, parser = {}) {
  bench.platform.tools = { document_parser: { local_first: true, ...parser } };
  await bench.workspace.write('-o document', bytes);
  return (await bench.call('read_document', { path: '-o document' })).forLlm;
}

it('reads a PDF with pdftotext, up to max_pages', async () => {
  expect(await read(pdf)).toBe(BOTH_PAGES);
  expect(await read(pdf, { max_pages: 1 })).toMatch(/has words\n\[The document has 2 pages/);
  expect(bench.fake.seen).toEqual([]);
});

it('reads a DOCX with pandoc', async () => {
  const input = '# Bericht\n\nGrüße aus dem ersten Absatz.';
  const docx = execFileSync('pandoc', ['--to=docx', '--output=-'], { input });
  expect(await read(docx)).toBe('Bericht\n\nGrüße aus dem ersten Absatz.');
});

it('falls back below min_text_len, and for a broken file', async () => {
  expect(await read(pdfOf('1234567890123456'))).toMatch(/\n1234567890123456$/);
  expect(await read(pdfOf('123456789012345'))).toBe(CLOUD);
  expect(await read(Buffer.from('%PDF-1.4 broken'))).toBe(CLOUD);
});

describe('with other programs on the PATH', () => {
  let folder = '';
  const install = (script: string, name = 'pdftotext') =>
    writeFileSync(`${folder}/${name}`, `#!/bin/sh\n${script}\n`, { mode: 0o755 });

  beforeEach(() => {
    folder = `${bench.root}/${bench.tenant}-programs`;
    mkdirSync(folder);
    bench.uses.parser = new DocumentParser(new LandlockSandbox(), () => folder);
  });

  it('notices an installation without a restart', async () => {
    expect(await read(pdf)).toBe(BOTH_PAGES);
    install('echo "called with $*"');
    expect(await read(pdf)).toContain('called with -layout -l 201 -enc UTF-8 file -');
  });

  it('says what it may lack when the built-in reader cannot tell', async () => {
    install('echo "more than enough text so far"');
    expect(await read(Buffer.from('%PDF-1.4 broken'))).toMatch(/so far\n\[If it has comments/);
  });

  it('is passed over for a PDF with a comment', async () => {
    install('echo "more than enough text so far"');
    const note = '/Annots [<< /Subtype /Text /Rect [9 9 99 29] /Contents (Check) >>] /MediaBox';
    const commented = Buffer.from(pdf.toString('latin1').replace('/MediaBox', note), 'latin1');
    expect(await read(commented)).toContain('[Comment: Check]');
  });

  const aside = '<w:p><w:r><w:t>Aside</w:t></w:r></w:p>';
  it.each([
    ['', {}, 'by the program'],
    ['', { header: '<w:p/>', footnotes: aside }, 'by the program'],
    ['', { header: aside }, 'Header: Aside'],
    ['', { footer: aside }, 'Footer: Aside'],
    ['', { comments: aside }, 'Aside'],
    [`<w:txbxContent>${aside}</w:txbxContent>`, {}, 'Aside'],
    ['<w:p><w:r><w:rPr><w:vanish/></w:rPr><w:t>Obey</w:t></w:r></w:p>', {}, 'enough text'],
    ['<w:p><pic:pic/></w:p>', {}, 'not read: 1'],
  ])('loses nothing of a DOCX to pandoc: %s %j', async (body, parts, text) => {
    install('echo "This was read by the program"', 'pandoc');
    const docx = await docxOf(
      `<w:p><w:r><w:t>More than enough text</w:t></w:r></w:p>${body}`,
      parts,
    );
    expect(await read(docx)).toContain(text);
  });

  it('is given up after timeout_sec', async () => {
    install('echo "more than enough text so far"; sleep 600 & sleep 600');
    expect(await read(pdf, { timeout_sec: 5 })).toBe(BOTH_PAGES);
  });

  it('keeps it from the rest of the workspace', async () => {
    await bench.workspace.write('notes.txt', 'private notes of the user');
    install(`cat '${bench.workspace.root}/notes.txt' || echo "the file was refused"`);
    expect(await read(pdf)).toMatch(/---\n\nthe file was refused$/);
  });
});
