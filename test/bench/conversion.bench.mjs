// Usage: node test/bench/conversion.bench.mjs [SHAPE...]
// What one web_fetch of each shape of page or document costs `toolplane up` and its converter. Linux only.
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import fs from 'node:fs';
import { createServer } from 'node:http';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { deflateSync } from 'node:zlib';
import JSZip from 'jszip';
import { atEnd, benchmark, scratchFolder, startLocalPlane } from './local-plane.mjs';
import { report, timeMs } from './measure.mjs';

const INPUT_BYTES = 12_000_000;
const MEMORY_RATIO_MAX = 10;
const HELD_MS_MAX = 100;
const CONFIG = {
  network: { allow_private: ['127.0.0.1'] },
  tenants: { bench: { agents: { agent: {} } } },
};

const word = () => Math.random().toString(36).slice(2, 10);
const times = (count, make) => Array.from({ length: count }, (_, index) => make(index)).join('');
const filled = (piece) => piece.repeat(INPUT_BYTES / Buffer.byteLength(piece));
const html =
  (opening, piece, closing = '') =>
  () => ['text/html', opening + filled(piece) + closing];

function pdfOf(pages) {
  const objects = [
    '<< /Type /Catalog /Pages 2 0 R >>',
    `<< /Type /Pages /Kids [${times(pages.length, (n) => `${4 + 2 * n} 0 R `)}] /Count ${pages.length} /MediaBox [0 0 612 792] /Resources << /Font << /F 3 0 R >> >> >>`,
    '<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>',
    ...pages.flatMap((page, n) => {
      const packed = deflateSync(page).toString('latin1');
      const stream = `<< /Length ${packed.length} /Filter /FlateDecode >>\nstream\n${packed}\nendstream`;
      return [`<< /Type /Page /Parent 2 0 R /Contents ${5 + 2 * n} 0 R >>`, stream];
    }),
  ];
  let [body, table] = ['%PDF-1.4\n', `xref\n0 ${objects.length + 1}\n0000000000 65535 f \n`];
  for (const [index, object] of objects.entries()) {
    table += `${String(body.length).padStart(10, '0')} 00000 n \n`;
    body += `${index + 1} 0 obj\n${object}\nendobj\n`;
  }
  const trailer = `trailer\n<< /Size ${objects.length + 1} /Root 1 0 R >>\nstartxref\n${body.length}\n%%EOF`;
  return ['application/pdf', Buffer.from(body + table + trailer, 'latin1')];
}

/** The first part is the main one, and names the others as r1, r2 and so on. */
async function officeOf(...parts) {
  const links = (some) =>
    times(
      some.length,
      (n) => `<Relationship Id="r${n + 1}" Type="/${some[n][0]}" Target="/${some[n][1]}"/>`,
    );
  const zip = new JSZip().file('_rels/.rels', links(parts.slice(0, 1)));
  zip.file(parts[0][1].replace(/\/(.*)/, '/_rels/$1.rels'), links(parts.slice(1)));
  for (const [, name, xml] of parts) zip.file(name, Buffer.from(`<part>${xml}</part>`));
  return [
    'application/zip',
    await zip.generateAsync({
      type: 'nodebuffer',
      compression: 'DEFLATE',
      compressionOptions: { level: 1 },
    }),
  ];
}

const paragraphs = (count) =>
  times(count, () => `<p><r><t>${times(20, () => `${word()} `)}</t></r></p>`);
const pdfRow = (row) =>
  times(
    5,
    (column) =>
      `BT /F 9 Tf ${40 + 110 * column} ${760 - 12 * row} Td (${word()} ${word()}) Tj ET\n`,
  );

const SHAPES = {
  table: html('<table>', '<tr><td>12</td><td>Hull</td><td>7.50</td></tr>'),
  cells: html('<table><tr><td><td><tr>', '<td>1'),
  list: html('<ul>', '<li><a href="/item">日本 item</a>'),
  nesting: html('', '<div><ul><li>a'),
  paragraph: html('<p>', 'a &amp; b '),
  inlined: html('<p>A picture<img src="data:image/png;base64,', 'AAAA', '">'),
  json: () => ['application/json', `[${filled('{"id":1,"name":"é日"},')}0]`],
  pdf: () => pdfOf(Array.from({ length: 2_300 }, () => times(60, pdfRow))),
  'pdf-bomb': () =>
    pdfOf([
      pdfRow(1),
      Buffer.alloc(2 ** 29, ' '),
      `%${randomBytes(INPUT_BYTES * 0.85).toString('hex')}`,
    ]),
  docx: () => officeOf(['officeDocument', 'word/document.xml', paragraphs(90_000)]),
  xlsx: () =>
    officeOf(
      ['officeDocument', 'xl/workbook.xml', '<sheet name="a" r:id="r1"/>'],
      [
        'worksheet',
        'xl/a.xml',
        times(350_000, (n) => `<row><c t="s"><v>${n}</v></c><c><v>${Math.random()}</v></c></row>`),
      ],
      [
        'sharedStrings',
        'xl/texts.xml',
        times(350_000, () => `<si><t>${word()} ${word()}</t></si>`),
      ],
    ),
  pptx: () =>
    officeOf(
      ['officeDocument', 'ppt/presentation.xml', times(1_000, (n) => `<sldId r:id="r${n + 1}"/>`)],
      ...Array.from({ length: 1_000 }, (_, n) => ['slide', `ppt/${n}.xml`, paragraphs(90)]),
    ),
};

/** Notes the main thread's longest turn in its own CPU time, which other load does not stretch. */
const WATCHER = `import fs from 'node:fs';
  const cpuMs = () => Number(fs.readFileSync('/proc/thread-self/schedstat', 'utf8').split(' ')[0]) / 1e6;
  let [last, longest] = [cpuMs(), 0];
    setInterval(() => ([last, longest] = [cpuMs(), Math.max(longest, cpuMs() - last)]), 5).unref();
    process.on('SIGWINCH', () => {
      fs.writeFileSync(new URL('held', import.meta.url), String(longest));
      longest = 0;
    });`;

const readProc = (pid, name) => fs.readFileSync(`/proc/${pid}/${name}`, 'utf8');
const convertersOf = (pid) =>
  readProc(pid, `task/${pid}/children`)
    .trim()
    .split(' ')
    .filter((child) => readProc(child, 'cmdline').includes('extraction.worker'));
const bytesOf = (pids, field) =>
  pids.reduce(
    (sum, pid) => sum + 1024 * new RegExp(`${field}:\\s*(\\d+)`).exec(readProc(pid, 'status'))[1],
    0,
  );

async function measure(name) {
  const [type, body] = await SHAPES[name]();
  const server = createServer(({ url }, reply) => {
    reply
      .setHeader('content-type', url === '/small' ? 'text/plain' : type)
      .end(url === '/small' ? 'Hi' : body);
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  atEnd(() => server.close());
  const folder = scratchFolder();
  fs.writeFileSync(path.join(folder, 'watcher.mjs'), WATCHER);
  process.env.NODE_OPTIONS = `--import ${path.join(folder, 'watcher.mjs')}`;
  const { call, pid } = await startLocalPlane(CONFIG);
  const fetchPage = (route) =>
    call('web_fetch', { url: `http://127.0.0.1:${server.address().port}${route}` });
  const heldMs = async () => {
    process.kill(pid, 'SIGWINCH');
    await sleep(500);
    return Number(fs.readFileSync(path.join(folder, 'held'), 'utf8'));
  };

  // The first call starts the process that converts.
  await fetchPage('/small');
  await heldMs();
  const pids = [pid, ...convertersOf(pid)];
  for (const each of pids) fs.writeFileSync(`/proc/${each}/clear_refs`, '5');
  const before = bytesOf(pids, 'VmRSS');
  let result;
  const ms = await timeMs(async () => (result = await fetchPage('/large')));
  const [grown, held, size] = [
    bytesOf(pids, 'VmHWM') - before,
    await heldMs(),
    Buffer.byteLength(body),
  ];
  report(
    `${name}: ${(size / 1e6).toFixed(1)} MB to ${result.structured.length} characters in ${(ms / 1000).toFixed(1)} s`,
    {
      figure: `${(grown / 1e6).toFixed(0)} MB more at the peak, ${(grown / size).toFixed(1)} times the input`,
      result: `main thread held ${held.toFixed(0)} ms`,
      target: `${MEMORY_RATIO_MAX} times and ${HELD_MS_MAX} ms`,
      isMet: grown <= MEMORY_RATIO_MAX * size && held <= HELD_MS_MAX,
    },
  );
}

const chosen = process.argv.slice(2);
for (const name of chosen.length > 0 ? chosen : Object.keys(SHAPES))
  await benchmark(() => measure(name));
