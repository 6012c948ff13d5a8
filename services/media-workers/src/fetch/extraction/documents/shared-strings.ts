import { closeSync, openSync, readSync, writeFileSync } from 'node:fs';

const BATCH_BYTES = 64 * 1024;
/** The first strings are the ones that sheets repeat most. */
const HELD_COUNT_MAX = 10_000;
const HELD_LENGTH_MAX = 100;
const PLACE_BYTES = 4;

/** A file that is appended to in batches, and then read at any place. */
class ScratchFile {
  size = 0;
  private readonly descriptor: number;
  private pending: Buffer[] = [];
  private writtenBytes = 0;

  constructor(path: string) {
    this.descriptor = openSync(path, 'w+');
  }

  append(bytes: Buffer): void {
    this.pending.push(bytes);
    this.size += bytes.length;
    if (this.size - this.writtenBytes >= BATCH_BYTES || this.pending.length > 1_000) this.flush();
  }

  read(start: number, end: number): Buffer {
    if (this.pending.length > 0) this.flush();
    const bytes = Buffer.allocUnsafe(end - start);
    return bytes.subarray(0, readSync(this.descriptor, bytes, 0, bytes.length, start));
  }

  close(): void {
    closeSync(this.descriptor);
  }

  private flush(): void {
    writeFileSync(this.descriptor, Buffer.concat(this.pending));
    this.pending = [];
    this.writtenBytes = this.size;
  }
}

/** A workbook's table of texts, which unpacks to many times the file, and so stays on disk. */
export class SharedStrings {
  private readonly texts: ScratchFile;
  /** Where each text starts, and the last one ends. */
  private readonly places: ScratchFile;
  private readonly held = new Map<number, string>();

  constructor(path: string) {
    this.texts = new ScratchFile(`${path}.texts`);
    this.places = new ScratchFile(`${path}.places`);
    this.addPlace();
  }

  get bytes(): number {
    return this.texts.size + this.places.size;
  }

  add(text: string): void {
    this.texts.append(Buffer.from(text));
    this.addPlace();
  }

  at(index: number): string {
    const known = this.held.get(index);
    if (known !== undefined) return known;
    const start = index * PLACE_BYTES;
    if (!(start >= 0 && start + 2 * PLACE_BYTES <= this.places.size)) {
      throw new Error('a cell names a text that the workbook lacks.');
    }
    const places = this.places.read(start, start + 2 * PLACE_BYTES);
    const text = this.texts
      .read(places.readUInt32LE(0), places.readUInt32LE(PLACE_BYTES))
      .toString();
    if (this.held.size < HELD_COUNT_MAX && text.length <= HELD_LENGTH_MAX)
      this.held.set(index, text);
    return text;
  }

  close(): void {
    this.texts.close();
    this.places.close();
  }

  private addPlace(): void {
    const place = Buffer.allocUnsafe(PLACE_BYTES);
    place.writeUInt32LE(this.texts.size);
    this.places.append(place);
  }
}
