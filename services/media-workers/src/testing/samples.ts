const sample = (hex: string) => Buffer.concat([Buffer.from(hex, 'hex'), Buffer.alloc(64, 1)]);

export const PNG = Buffer.from(
  'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==',
  'base64',
);
export const JPEG = sample('ffd8ffe000104a46494600');
export const MP3 = sample('fffb9064');
export const FLAC = sample('664c614300000022');
export const MP4 = sample('000000186674797069736f6d0000020069736f6d6d703431');

/** A real PDF with one line of text on each page. */
export const pdfOf = (...pages: string[]) =>
  drawnPdf(...pages.map((text) => textAt(72, 720, text)));

export const textAt = (x: number, y: number, text: string, size = 12) =>
  `BT /F1 ${size} Tf ${x} ${y} Td (${text}) Tj ET\n`;

/** A real PDF from each page's drawing commands. A Buffer holds deflated ones. */
export function drawnPdf(...pages: (string | Buffer)[]) {
  const kids = pages.map((_text, index) => `${4 + index * 2} 0 R`).join(' ');
  const objects = [
    '<< /Type /Catalog /Pages 2 0 R >>',
    `<< /Type /Pages /Kids [${kids}] /Count ${pages.length} >>`,
    '<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>',
    ...pages.flatMap((content, index) => {
      const stream = content.toString('latin1');
      const filter = typeof content === 'string' ? '' : '/Filter /FlateDecode';
      return [
        '<< /Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] ' +
          `/Resources << /Font << /F1 3 0 R >> >> /Contents ${5 + index * 2} 0 R >>`,
        `<< /Length ${stream.length} ${filter} >>\nstream\n${stream}\nendstream`,
      ];
    }),
  ];
  let body = '%PDF-1.4\n';
  let table = `xref\n0 ${objects.length + 1}\n0000000000 65535 f \n`;
  for (const [index, object] of objects.entries()) {
    table += `${String(body.length).padStart(10, '0')} 00000 n \n`;
    body += `${index + 1} 0 obj\n${object}\nendobj\n`;
  }
  const trailer = `trailer\n<< /Size ${objects.length + 1} /Root 1 0 R >>\nstartxref\n${body.length}`;
  return Buffer.from(`${body}${table}${trailer}\n%%EOF\n`, 'latin1');
}
