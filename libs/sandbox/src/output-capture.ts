import { StringDecoder } from 'node:string_decoder';

/** A stream's text. Unless `omittedBytes` is above 0, `head` is all of it. */
export interface CapturedOutput {
  head: string;
  omittedBytes: number;
  tail: string;
}

/** Keeps the start and the end of a stream, in bounded memory. */
export class OutputCapture {
  private readonly head: Buffer[] = [];
  private readonly tail: Buffer[] = [];
  private headBytes = 0;
  private tailBytes = 0;
  private totalBytes = 0;
  private readonly halfBytes: number;

  constructor(bytesMax: number) {
    this.halfBytes = Math.ceil(bytesMax / 2);
  }

  add(chunk: Buffer): void {
    this.totalBytes += chunk.length;
    const forHead = chunk.subarray(0, this.halfBytes - this.headBytes);
    if (forHead.length > 0) this.head.push(forHead);
    this.headBytes += forHead.length;
    if (forHead.length === chunk.length) return;

    this.tail.push(chunk.subarray(forHead.length));
    this.tailBytes += chunk.length - forHead.length;
    while (this.tailBytes - (this.tail[0]?.length ?? 0) >= this.halfBytes) {
      this.tailBytes -= this.tail.shift()?.length ?? 0;
    }
  }

  get output(): CapturedOutput {
    const tail = Buffer.concat(this.tail).subarray(-this.halfBytes);
    const omittedBytes = this.totalBytes - this.headBytes - tail.length;
    if (omittedBytes > 0) {
      // The gap may begin and end inside a character.
      const head = new StringDecoder().write(Buffer.concat(this.head));
      return { head, omittedBytes, tail: tail.toString().replace(/^\uFFFD{1,3}/, '') };
    }
    return { head: Buffer.concat([...this.head, tail]).toString(), omittedBytes, tail: '' };
  }
}
