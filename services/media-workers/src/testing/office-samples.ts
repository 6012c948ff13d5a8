import JSZip from 'jszip';

type Part = [type: string, path: string, xml: string];

const relations = (parts: Part[]) =>
  `<Relationships>${parts
    .map(
      ([type, path], index) =>
        `<Relationship Id="rId${index}" Type="http://schemas.test/${type}" Target="/${path}"/>`,
    )
    .join('')}</Relationships>`;

/** A zip with a main part, which names the others as `rId0` and so on. */
function officeFile(main: string, xml: string, parts: Part[]) {
  const zip = new JSZip().file('_rels/.rels', relations([['officeDocument', main, '']]));
  zip.file(main, xml).file(main.replace(/\/(.*)/, '/_rels/$1.rels'), relations(parts));
  for (const [, path, content] of parts) zip.file(path, content);
  return zip.generateAsync({ type: 'nodebuffer', compression: 'DEFLATE' });
}

export const docxOf = (body: string, parts: Record<string, string> = {}) =>
  officeFile(
    'word/document.xml',
    `<w:document><w:body>${body}</w:body></w:document>`,
    Object.entries(parts).map(([type, xml]) => [
      type,
      `word/${type}.xml`,
      `<w:part>${xml}</w:part>`,
    ]),
  );

export const xlsxOf = (sheets: Record<string, string>, parts: Record<string, string> = {}) =>
  officeFile(
    'xl/workbook.xml',
    `<workbook><sheets>${Object.keys(sheets)
      .map((name, index) => `<sheet name="${name}" r:id="rId${index}"/>`)
      .join('')}</sheets></workbook>`,
    [
      ...Object.values(sheets).map((rows, index): Part => [
        'worksheet',
        `xl/sheet${index}.xml`,
        `<worksheet><sheetData>${rows}</sheetData></worksheet>`,
      ]),
      ...Object.entries(parts).map(([type, xml]): Part => [
        type,
        `xl/${type}.xml`,
        `<part>${xml}</part>`,
      ]),
    ],
  );

/** The parts' names run against the order of the show, as they do once slides were moved. */
export const pptxOf = (...slides: string[]) =>
  officeFile(
    'ppt/presentation.xml',
    `<p:presentation>${slides.map((_, index) => `<p:sldId id="${256 + index}" r:id="rId${index}"/>`).join('')}</p:presentation>`,
    slides.map((xml, index) => [
      'slide',
      `ppt/slide${slides.length - index}.xml`,
      `<p:sld>${xml}</p:sld>`,
    ]),
  );
