const HEADER_BYTES = 12;
const LABEL_BYTES_MAX = 63;
const NAME_BYTES_MAX = 255;
const TYPE_AND_CLASS_BYTES = 4;
/** A reply, with recursion wanted and available. */
const REPLY_FLAGS = 0x8180;
/** The question's name, type A, class IN, 30 s to live, and four bytes to follow. */
const ADDRESS_RECORD_HEAD = Buffer.from('c00c000100010000001e0004', 'hex');
const LENGTH_BYTES = 2;

export const RECORD_TYPE = { A: 1, AAAA: 28 } as const;
export const REPLY_CODE = { fine: 0, failure: 2, noSuchName: 3 } as const;

export interface Question {
  /** In lower case. Anything that no host's name holds is `?`. */
  name: string;
  type: number;
  /** The header and the question, with nothing after them. */
  bytes: Buffer;
}

/** Reads the first question of a query. */
export function readQuestion(query: Buffer): Question | undefined {
  const labels: string[] = [];
  let at = HEADER_BYTES;
  for (let length = query[at]; length !== 0; length = query[at]) {
    if (length === undefined || length > LABEL_BYTES_MAX) return undefined;
    labels.push(query.toString('latin1', at + 1, at + 1 + length).replace(/[^\w-]/g, '?'));
    at += 1 + length;
  }
  const end = at + 1 + TYPE_AND_CLASS_BYTES;
  if (end > query.length || at - HEADER_BYTES >= NAME_BYTES_MAX) return undefined;
  const bytes = Buffer.from(query.subarray(0, end));
  bytes.fill(0, 2, HEADER_BYTES).writeUInt16BE(1, 4);
  bytes[2] = 1;
  return { name: labels.join('.').toLowerCase(), type: query.readUInt16BE(at + 1), bytes };
}

export function replyTo({ bytes }: Question, code: number, addresses: string[] = []): Buffer {
  const records = addresses.flatMap((address) => [
    ADDRESS_RECORD_HEAD,
    Buffer.from(address.split('.').map(Number)),
  ]);
  const reply = Buffer.concat([bytes, ...records]);
  reply.writeUInt16BE(REPLY_FLAGS | code, 2);
  reply.writeUInt16BE(addresses.length, 6);
  return reply;
}

/** On a stream, a message comes after its length. So does a datagram on its way through the gate. */
export function framed(message: Buffer): Buffer {
  const frame = Buffer.concat([Buffer.alloc(LENGTH_BYTES), message]);
  frame.writeUInt16BE(message.length);
  return frame;
}

export async function* unframed(stream: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  let held = Buffer.alloc(0);
  for await (const chunk of stream) {
    held = Buffer.concat([held, chunk]);
    while (held.length >= LENGTH_BYTES && held.length >= LENGTH_BYTES + held.readUInt16BE()) {
      const end = LENGTH_BYTES + held.readUInt16BE();
      yield held.subarray(LENGTH_BYTES, end);
      held = held.subarray(end);
    }
  }
}
