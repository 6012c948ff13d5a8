import { expect, it } from '@jest/globals';
import { splitMedia } from './media-marks.ts';

const FILES = ['Q3', 'Q3 report.txt', 'a.txt', 'out/b (1).png', 'README', 'x.com'];
const split = (text: string) => splitMedia(text, (path) => FILES.includes(path));

it.each([
  ['MEDIA:Q3 report.txt', '', ['Q3 report.txt']],
  ['Here.\r\nMEDIA: Q3 report.txt\r\nBye', 'Here.\r\n\r\nBye', ['Q3 report.txt']],
  ['See MEDIA:Q3 report.txt for more', 'See  for more', ['Q3 report.txt']],
  ['MEDIA:Q3 is the folder list', 'is the folder list', ['Q3']],
  ['MEDIA:a.txt MEDIA:out/b (1).png', '', ['a.txt', 'out/b (1).png']],
  ['It is MEDIA:a.txt.', 'It is .', ['a.txt']],
  ['MEDIA:"Q3 report.txt" and **MEDIA:a.txt**', 'and', ['Q3 report.txt', 'a.txt']],
  ['THE PDF MEDIA: Q3 report.txt', 'THE PDF', ['Q3 report.txt']],
  ['**MEDIA:** Q3 report.txt', '', ['Q3 report.txt']],
  ['请查收：MEDIA:a.txt。谢谢', '请查收：。谢谢', ['a.txt']],
  ['MEDIA: README', '', ['README']],
  ['The PDF MEDIA:a.txt', 'The PDF', ['a.txt']],
])('finds the files in %j', async (marked, text, paths) => {
  expect(await split(marked)).toEqual({ text, paths, missing: [] });
});

it.each([
  'SOCIAL MEDIA: Mastodon grew',
  'SOCIAL MEDIA:Mastodon grew',
  'SOCIAL MEDIA: x.com',
  'MEDIA: README files are read by few',
  'MEDIA: bsky.app grew',
  'MEDIA: cnn.com',
  'Press MEDIA: see www.example.de',
  'MEDIA: https://example.com/a.png',
  'SOCIAL MEDIA: a.txt has the figures',
  'SOCIAL MEDIA: mostly Node.js',
  '**MEDIA:** coverage was good',
  'MULTIMEDIA:a.txt',
  'Write `MEDIA:<path>` to attach',
  'MEDIA:\nnothing',
])('leaves the prose %j alone', async (text) => {
  expect(await split(text)).toEqual({ text, paths: [], missing: [] });
});

it.each([
  ['MEDIA:gone', 'gone'],
  ['MEDIA:Q4 report.txt is late', 'Q4 report.txt'],
  ['MEDIA:Q3 summary.txt', 'Q3 summary.txt'],
  ['Here: MEDIA: Q4 report.pdf.', 'Q4 report.pdf'],
  ['The PDF MEDIA:gone.pdf', 'gone.pdf'],
  ['MEDIA: "gone for good"', 'gone for good'],
])('names what is missing in %j', async (text, path) => {
  expect(await split(text)).toEqual({ text, paths: [], missing: [path] });
});
