import { describe, expect, it } from '@jest/globals';
import fc from 'fast-check';
import {
  canonicalJson,
  LineRewriter,
  markIntegers,
  parseExactJson,
  parseMessage,
  stringifyJson,
  unmarkIntegers,
  withMarks,
  withoutMarks,
} from '#contracts';

const ID = '7960607143101464577';

describe('exact JSON', () => {
  it('reads back what it writes', () => {
    const large = fc.bigInt({ min: 2n ** 53n, max: 2n ** 200n });
    const leaf = fc.oneof(
      large,
      large.map((value) => -value),
      fc.maxSafeInteger(),
      fc.constantFrom(ID, ` ${ID},`, `":${ID},`, '\\', `\u2028id: "`, 0.1234567890123456, 1e300),
    );
    const values = fc.array(fc.oneof(leaf, fc.dictionary(fc.constantFrom('id', ID), leaf)));
    fc.assert(
      fc.property(values, fc.constantFrom(0, 1), (value, indent) => {
        expect(parseExactJson(stringifyJson(value, indent))).toEqual(value);
      }),
      { seed: 1, numRuns: 300 },
    );
  });

  it.each([
    ['9007199254740991', 9007199254740991],
    ['9007199254740992', 9007199254740992n],
    ['-9007199254740993', -9007199254740993n],
    [`${ID}.0`, BigInt(ID)],
    [`${ID}.5`, Number(ID)],
    ['9'.repeat(4_096), 10n ** 4_096n - 1n],
    ['9'.repeat(4_097), '9'.repeat(4_097)],
  ])('reads case %#', (text, value) => {
    expect(parseExactJson(`[${text}]`)).toEqual([value]);
  });

  it("is exact in a call's data, and leaves a schema's bounds as numbers", () => {
    const tools = `[{"parameters":{"properties":{"args":{"maximum":${ID}}}}}]`;
    const message: any = parseMessage(`{"calls":[{"args":{"__proto__":${ID}}}],"tools":${tools}}`);
    expect(stringifyJson(message.calls)).toBe(`[{"args":{"__proto__":${ID}}}]`);
    expect(message.tools).toEqual(JSON.parse(tools));
  });

  it('passes through code that knows only numbers', () => {
    const message = { params: { arguments: { id: BigInt(ID) } } };
    const wire = unmarkIntegers(JSON.stringify(withMarks(message)));
    expect(wire).toBe(`{"params":{"arguments":{"id":${ID}}}}`);
    expect(withoutMarks(JSON.parse(markIntegers(wire)))).toEqual(message);
  });

  it('marks the data of an event stream however it is split, and nothing else', () => {
    const others = `: "odd\nid: ${ID}\r\ndata: /post?session=${ID}\n\n`;
    const stream = Buffer.from(`${others}data: {"é":\ndata: ${ID}}\n\n`);
    const rewriter = new LineRewriter(markIntegers);
    const parts = [...stream].map((byte) => rewriter.push(Uint8Array.of(byte)));
    const marked = Buffer.concat([...parts, rewriter.flush()]).toString();
    expect(marked.startsWith(`${others}data: {"é":\ndata: "`)).toBe(true);
    expect(unmarkIntegers(marked)).toBe(stream.toString());
  });
});

it('writes canonical JSON as the stored digests were made', () => {
  const value = {
    b: [undefined, 2n ** 64n],
    gone: undefined,
    9: null,
    '-': { z: 1, y: 'é' },
    10: 1,
  };
  const rest = '"b":[null,18446744073709551616]}';
  expect(canonicalJson(value)).toBe(`{"9":null,"10":1,"-":{"y":"é","z":1},${rest}`);
  expect(canonicalJson(value, 'as-text')).toBe(`{"-":{"y":"é","z":1},"10":1,"9":null,${rest}`);
});
