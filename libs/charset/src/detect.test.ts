import { gzipSync } from 'node:zlib';

import { expect, it } from '@jest/globals';
import iconv from 'iconv-lite';

import { decodeFile } from './detect.ts';

const code = 'int open_the_pool(struct pool *p) { return p ? grow(p) : -1; }\n'.repeat(2000);

async function expectRead(charset: string, texts: string[]): Promise<void> {
  for (const text of texts) expect(await decodeFile(iconv.encode(text, charset))).toBe(text);
}

it.each([
  ['gbk', '本季度销售额比去年同期增长了百分之十二，主要来自新客户。\n'],
  ['shift_jis', '今期の売上は前年同期より十二パーセント増加しました。\n'],
  ['euc-kr', '이번 분기 매출은 지난해 같은 기간보다 증가했습니다.\n'],
  ['big5', '本季銷售額比去年同期成長了百分之十二，主要來自新客戶。\n'],
  ['cp1251', 'Выручка за квартал выросла на двенадцать процентов благодаря новым клиентам.\n'],
  ['cp1252', "Le chiffre d'affaires a augmenté grâce à de nouveaux clients.\n"],
])('reads %s as a line, a document and a late comment', (charset, line) =>
  expectRead(charset, [line, line.repeat(200), `${code}// ${line}${code}`]),
);

it.each(['café', 'thé', 'naïve', 'à la', 'déjà vu', '£5', 'La città è più bella così.'])(
  'reads %j in Latin-1, alone or late',
  (words) => expectRead('latin1', [words, `${code}${words}\n${code}`]),
);

it.each(['utf-16le', 'utf-16be'])('reads %s without a mark', (charset) =>
  expectRead(charset, ['hi', '1,2\n3,4\n', 'Привет, мир и все, кто в нём\n', code]),
);

it('reads a Latin-1 log in colour', () => expectRead('latin1', ['\x1B[31mcafé\x1B[0m\n']));

it('reads UTF-8 with a damaged byte', async () => {
  const bytes = Buffer.concat([Buffer.from('Grüße '), Buffer.of(0xff)]);
  expect(await decodeFile(bytes)).toBe('Grüße \uFFFD');
});

it('takes archives, PDFs and zeros for no text', async () => {
  const headed = Buffer.concat([
    Buffer.from(code.slice(0, 2000)),
    Buffer.alloc(500),
    gzipSync(code),
  ]);
  for (const bytes of [
    headed,
    gzipSync(code),
    Buffer.from('%PDF-1.4\n1 0 obj'),
    Buffer.alloc(100),
  ]) {
    expect(await decodeFile(bytes)).toBeUndefined();
  }
});

it('does not take words between zeros for UTF-16', async () => {
  expect(
    await decodeFile(Buffer.from('café au lait\0thé vert glacé\0'.repeat(30))),
  ).toBeUndefined();
});
