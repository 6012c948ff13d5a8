import { deflateSync } from 'node:zlib';
import { describe, expect, it } from '@jest/globals';
import JSZip from 'jszip';
import { MESSAGE_BYTES_MAX } from '#contracts';
import { Bench } from '../testing/bench.ts';
import { docxOf, pptxOf, xlsxOf } from '../testing/office-samples.ts';
import { drawnPdf, pdfOf, textAt } from '../testing/samples.ts';

const bench = new Bench();

async function read(bytes: Buffer | Promise<Buffer>, args = {}) {
  await bench.workspace.write('document', await bytes);
  return bench.call('read_document', { path: 'document', ...args });
}

describe('a PDF, with no provider', () => {
  const long = pdfOf(
    ...Array.from({ length: 203 }, (_, index) => `The words of page ${index + 1}.`),
  );

  it('says how many pages there are, and gives the rest on request', async () => {
    const first = await read(long);
    expect(first).toMatchObject({ truncated: true, structured: { page_count: 203 } });
    expect(first.forLlm).toMatch(/page 200\.\n\[.*203 pages.*only 1-200.*`pages: "201-203"`/);
    const rest = await read(long, { pages: '201, 203-' });
    expect(rest.truncated).toBe(false);
    expect(rest.forLlm.match(/page \d+/g)).toEqual(['page 201', 'page 203']);
  });

  it.each([
    ['3', 'no page 3: the last is 2'],
    ['2-1', 'runs backwards'],
    ['first', 'pages'],
  ])('refuses the pages %s', async (pages, reason) => {
    const { error } = await read(pdfOf('a', 'b'), { pages });
    expect(error).toMatchObject({
      code: 'invalid_arguments',
      message: expect.stringContaining(reason),
    });
  });

  it('keeps a debit and a credit in their columns, in whatever order they are drawn', async () => {
    const columns = [
      [72, ['Item', 'illicit little litigation bill, filed in Illinois', 'Salary']],
      [280, ['Debit', '500.00', '']],
      [340, ['Credit', '', '900.00']],
    ] as const;
    const page = columns.flatMap(([x, cells]) =>
      cells.map((cell, row) => textAt(x, 700 - 14 * row, cell, 10)),
    );
    const [header, rent, salary] = (await read(drawnPdf(page.join('')))).forLlm
      .split('\n')
      .slice(2);
    expect(rent!.indexOf('500.00')).toBe(header!.indexOf('Debit'));
    expect(salary!.indexOf('900.00')).toBe(header!.indexOf('Credit'));
  });

  it('reads columns of prose one after the other, and keeps an exponent', async () => {
    const column = (x: number, side: string) =>
      [1, 2, 3, 4, 5]
        .map((n) => textAt(x, 700 - 14 * n, `This is the line of prose called ${side}${n}`))
        .join('');
    const power = textAt(72, 500, '100') + textAt(92, 505, '2', 8);
    const { forLlm } = await read(drawnPdf(column(72, 'L') + column(320, 'R') + power));
    expect(forLlm.match(/[LR]\d/g)!.join('')).toBe('L1L2L3L4L5R1R2R3R4R5');
    expect(forLlm).toContain('100^(2)');
  });

  it('names a page that unpacks beyond all reason, and reads the others', async () => {
    const bomb = deflateSync(Buffer.alloc(40 * 2 ** 20, ' '));
    const { forLlm, truncated } = await read(drawnPdf(bomb, textAt(72, 700, 'Still here')));
    expect(forLlm).toMatch(/Still here\n\[.*too dense to read in full: 1\./);
    expect(truncated).toBe(true);
  });

  it('outlives a small file that exhausts its reader', async () => {
    const bomb = deflateSync(textAt(72, 700, 'a'.repeat(30_000_000)));
    expect((await read(drawnPdf(bomb))).error?.message).toContain('MiB of memory');
    expect((await read(pdfOf('The next one'))).forLlm).toContain('The next one');
  });

  it('says that a prompt went unanswered, and why a scan gives nothing', async () => {
    expect((await read(pdfOf('Hi'), { prompt: 'Who?' })).forLlm).toMatch(
      /Hi\n\[No provider could answer/,
    );
    expect((await read(pdfOf(''))).error?.message).toMatch(/may be a scan[^]*gemini/);
  });
});

describe('Office files, with no provider', () => {
  const run = (text: string, format = '') =>
    `<w:r><w:rPr>${format}</w:rPr><w:t>${text}</w:t></w:r>`;
  const p = (runs: string, format = '') => `<w:p><w:pPr>${format}</w:pPr>${runs}</w:p>`;
  const cell = (text: string, format = '') =>
    `<w:tc><w:tcPr>${format}</w:tcPr>${p(run(text))}</w:tc>`;

  it('numbers the lists of a slide', async () => {
    const item = (type: string, level = 0, start = 1) =>
      `<a:p><a:pPr lvl="${level}"><a:buAutoNum type="${type}" startAt="${start}"/></a:pPr><a:r><a:t>x</a:t></a:r></a:p>`;
    const [first, inner] = [item('arabicPeriod', 0, 3), item('alphaLcParenR', 1)];
    const boxes = [first + inner + inner + first + inner, first];
    const { forLlm } = await read(
      pptxOf(boxes.map((box) => `<p:txBody>${box}</p:txBody>`).join('')),
    );
    expect(forLlm.match(/\S+(?= x)/g)).toEqual(['3.', 'a)', 'b)', '4.', 'a)', '3.']);
  });

  it('reads a DOCX with its numbers, changes, tables and notes', async () => {
    const clause = (text: string, level: number) =>
      p(run(text), `<w:numPr><w:ilvl w:val="${level}"/><w:numId w:val="1"/></w:numPr>`);
    const body = [
      p(run('Terms'), '<w:pStyle w:val="Titre1"/>'),
      clause('Fees', 0) + clause('Late', 1) + clause('End', 0),
      p(
        `<w:del><w:r><w:delText>80</w:delText></w:r></w:del>${run(' 7')}${run('2', '<w:vertAlign w:val="superscript"/>')}${run('Obey', '<w:vanish/>')}<w:r><w:footnoteReference w:id="2"/></w:r>`,
      ),
      p('<m:oMath><m:f><m:num><m:t>1</m:t></m:num><m:den><m:t>2</m:t></m:den></m:f></m:oMath>'),
      `<w:tbl><w:tr>${cell('a|b', '<w:gridSpan w:val="2"/>')}${cell('c')}</w:tr><w:tr>${cell('')}${cell('d')}${cell('e')}</w:tr></w:tbl>`,
      p('<w:r><pic:pic/></w:r>'),
    ];
    const parts = {
      styles: '<w:style w:styleId="Titre1"><w:name w:val="heading 1"/></w:style>',
      numbering: `<w:abstractNum w:abstractNumId="0"><w:lvl w:ilvl="0"><w:lvlText w:val="%1."/></w:lvl>
        <w:lvl w:ilvl="1"><w:numFmt w:val="lowerLetter"/><w:lvlText w:val="%1(%2)"/></w:lvl></w:abstractNum>
        <w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num>`,
      footnotes: `<w:footnote w:id="2">${p(run('Net'))}</w:footnote>`,
      header: p(run('Draft')),
    };
    expect((await read(docxOf(body.join(''), parts))).forLlm.split('\n\n')).toEqual([
      '# Terms',
      '1. Fees',
      '  1(a) Late',
      '2. End',
      '~~80~~ 7^(2)[^2]',
      '$(1)/(2)$',
      '| a\\|b |  | c |\n| --- | --- | --- |\n|  | d | e |',
      '[^2]: Net',
      'Header: Draft\n[Pictures, charts or embedded files that were not read: 1.]',
    ]);
  });

  it('reads an XLSX with its gaps, dates and formulas', async () => {
    const rows = `<row><c t="s"><v>1</v></c><c t="inlineStr"><is><t>Debit</t></is></c><c t="s"><v>0</v></c></row>
      <row><c r="A2" s="1"><v>45292</v></c><c r="C2"><f>1/10+0.2</f><v>0.30000000000000004</v></c></row>
      <row><c s="2"><v>0.125</v></c><c t="b"><v>0</v></c><c><f>SUM(C2)</f><v/></c></row>`;
    const parts = {
      sharedStrings:
        '<si><r><t>Cré</t></r><r><t>dit</t></r><rPh><t>no</t></rPh></si><si><t>Day</t></si>',
      styles: '<cellXfs><xf numFmtId="0"/><xf numFmtId="14"/><xf numFmtId="9"/></cellXfs>',
    };
    const book = await xlsxOf({ 'P&amp;L': rows, Empty: '' }, parts);
    expect((await read(book)).forLlm.split(/\n+/)).toEqual([
      '--- Sheet 1 of 2: P&L ---',
      '| Day | Debit | Crédit |',
      '| --- | --- | --- |',
      '| 2024-01-01 |  | 0.3 |',
      '| 13% (0.125) | FALSE | =SUM(C2) |',
      '--- Sheet 2 of 2: Empty ---',
    ]);
  });

  it('reads slides in the order of the show', async () => {
    const slide = (text: string) =>
      `<a:p><a:r><a:rPr strike="sngStrike"/><a:t>${text}</a:t></a:r></a:p>`;
    const deck = await pptxOf(slide('First'), slide('Second'));
    expect((await read(deck, { pages: 2 })).forLlm).toBe('--- Slide 2 of 2 ---\n\n~~Second~~');
  });

  it('says what is wrong with a broken one, or another zip', async () => {
    expect((await read((await docxOf('')).subarray(0, 300))).error?.message).toContain(
      'could not be read',
    );
    const zip = new JSZip().file('a.txt', 'a').generateAsync({ type: 'nodebuffer' });
    expect((await read(zip)).error?.message).toContain('application/zip');
  });
});

it('cuts a text early enough for its note to fit in a message', async () => {
  const { forLlm } = await read(Buffer.from('""\n'.repeat(300_000)));
  expect(forLlm).toMatch(/`offset: \d+`\.\]$/);
  expect(JSON.stringify(forLlm).length).toBeLessThan(MESSAGE_BYTES_MAX);
});

it('gives all of a long text, a part at a time', async () => {
  const text = Array.from({ length: 40_000 }, (_, index) => `${index} 日本語😀\n`).join('');
  const first = await read(Buffer.from(text));
  const [, shown, offset] = /^([^]*)\n\[.*`offset: (\d+)`.*\]$/.exec(first.forLlm)!;
  const rest = await read(Buffer.from(text), { offset: Number(offset) });
  expect([first.truncated, rest.truncated, shown + rest.forLlm === text]).toEqual([
    true,
    false,
    true,
  ]);
});
