import { posix } from 'node:path';
import { Parser } from 'htmlparser2';
import yauzl, { type Entry, type ZipFile } from 'yauzl';
import { Fault } from '#contracts';

const ENTRIES_MAX = 20_000;
const UNPACKED_BYTES_MAX = 512 * 2 ** 20;
const DEPTH_MAX = 256;
/** The parser holds a tag until it ends. */
const TAG_BYTES_MAX = 4 * 2 ** 20;

export type Attributes = Record<string, string | undefined>;

/** Names come without their prefix, which differs between writers. `r:id` is given as `rid`. */
export interface XmlHandler {
  /** What it returns is called at the element's end. `skip` passes over all that is within. */
  open(name: string, attributes: Attributes): (() => void) | 'skip' | undefined | void;
  text?(text: string, within: string): void;
}

export interface Relation {
  /** The last word of its type, such as `worksheet`. */
  type: string;
  /** A part of the archive, or a URL. */
  target: string;
}

const localName = (name: string): string => name.slice(name.indexOf(':') + 1);

/** The zip of XML parts that DOCX, XLSX and PPTX all are. No part is ever held whole. */
export class OfficeArchive {
  private unpackedBytes = 0;

  private constructor(
    private readonly zip: ZipFile,
    private readonly entries: Map<string, Entry>,
  ) {}

  static async open(path: string): Promise<OfficeArchive> {
    const zip = await yauzl.openPromise(path, { autoClose: false });
    try {
      if (zip.entryCount > ENTRIES_MAX)
        throw new Fault('too_large', `It has over ${ENTRIES_MAX} parts.`);
      const entries = new Map<string, Entry>();
      for await (const entry of zip.eachEntry()) entries.set(entry.fileName.toLowerCase(), entry);
      return new OfficeArchive(zip, entries);
    } catch (error) {
      zip.close();
      throw error;
    }
  }

  close(): void {
    this.zip.close();
  }

  /** By id. The archive's own are those of the part ''. */
  async relationsOf(part: string): Promise<Map<string, Relation>> {
    const folder = posix.dirname(part);
    const list = posix.join(folder, '_rels', `${posix.basename(part)}.rels`);
    const relations = new Map<string, Relation>();
    if (!this.entries.has(list.toLowerCase())) return relations;
    await this.read(list, {
      open(_name, { Id, Type = '', Target = '', TargetMode }) {
        const target =
          TargetMode === 'External' ? Target : posix.resolve('/', folder, Target).slice(1);
        if (Id) relations.set(Id, { type: posix.basename(Type), target });
      },
    });
    return relations;
  }

  async read(part: string, handler: XmlHandler): Promise<void> {
    const entry = this.entries.get(part.toLowerCase());
    if (!entry) throw new Error('one of its parts is missing.');
    const { parser, open } = parserFor(handler);
    let decoder: InstanceType<typeof TextDecoder> | undefined;
    let written = 0;
    for await (const chunk of (await this.zip.openReadStreamPromise(
      entry,
    )) as AsyncIterable<Buffer>) {
      this.unpackedBytes += chunk.length;
      if (this.unpackedBytes > UNPACKED_BYTES_MAX) {
        throw new Fault('too_large', `It unpacks to over ${UNPACKED_BYTES_MAX / 2 ** 20} MiB.`);
      }
      decoder ??= new TextDecoder(
        chunk[0] === 0xff ? 'utf-16le' : chunk[0] === 0xfe ? 'utf-16be' : 'utf-8',
      );
      const text = decoder.decode(chunk, { stream: true });
      written += text.length;
      parser.write(text);
      if (written - parser.endIndex > TAG_BYTES_MAX) throw new Error('one of its tags has no end.');
    }
    if (open.length > 0) throw new Error('one of its parts ends in the middle.');
  }
}

export const targetsOf = (relations: Map<string, Relation>, type: string): string[] =>
  [...relations.values()].filter((relation) => relation.type === type).map(({ target }) => target);

function parserFor(handler: XmlHandler): { parser: Parser; open: unknown[] } {
  const open: { name: string; end: ReturnType<XmlHandler['open']> }[] = [];
  const isSkipping = (): boolean => open.at(-1)?.end === 'skip';
  const parser = new Parser(
    {
      onopentag(fullName, given) {
        if (open.length >= DEPTH_MAX) throw new Error(`it is nested over ${DEPTH_MAX} deep.`);
        const attributes: Attributes = {};
        for (const key in given)
          attributes[/^r\w*:id$/.test(key) ? 'rid' : localName(key)] = given[key];
        const name = localName(fullName);
        open.push({ name, end: isSkipping() ? 'skip' : handler.open(name, attributes) });
      },
      ontext(text) {
        if (!isSkipping()) handler.text?.(text, open.at(-1)?.name ?? '');
      },
      onclosetag() {
        const end = open.pop()?.end;
        if (typeof end === 'function') end();
      },
    },
    { xmlMode: true },
  );
  return { parser, open };
}

/** A property that is present is on, unless its value says otherwise. */
export const isOn = (value = '1'): boolean => !/^(0|false|off|none)$/.test(value);
