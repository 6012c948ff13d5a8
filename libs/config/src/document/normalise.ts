import { isJsonObject, type JsonObject } from '#contracts';
import { digestOfKey } from '../schema/declared-key.schema.ts';
import { originOf, pathKey, type Origins, type Path } from './path.ts';
import { suggest, type Problem } from './problem.ts';
import { respell, type Member } from './respell.ts';
import { isStorable, readScalar } from './scalar.ts';
import { branchOf, childNode, nodeAt, type SchemaNode } from './schema-node.ts';
import { itemName } from './tree.ts';

const DEPTH_MAX = 48;

export interface NormaliseOptions {
  /** Where the value belongs. The top of a file by default. */
  path?: Path;
  /** Its schema, when that is not the one at `path`. */
  node?: SchemaNode;
  /** By the paths as written, from the value's top. */
  origins?: Origins;
  /** How unquoted numbers and booleans were spelled, so that `007` can stay an id. */
  typed?: Record<string, string>;
  /** Whether null asks for removal, as in a merge patch. Otherwise it is an empty section. */
  nullRemoves?: boolean;
}

export interface Normalised {
  value: unknown;
  origins: Origins;
  removals: Path[];
  problems: Problem[];
}

interface Place {
  node: SchemaNode;
  path: Path;
  written: Path;
}

/** Turns a document as people write it into its one stored spelling. Adds no defaults. */
export function normalise(value: unknown, options: NormaliseOptions = {}): Normalised {
  const { path = [], node = nodeAt(path) ?? {} } = options;
  const reader = new Reader(options);
  const read = reader.read(value, { node, path, written: [] });
  const { origins, removals, problems } = reader;
  return { value: read, origins, removals, problems };
}

class Reader {
  readonly origins: Origins = {};
  readonly removals: Path[] = [];
  readonly problems: Problem[] = [];

  constructor(private readonly options: NormaliseOptions) {}

  read(value: unknown, place: Place): unknown {
    if (place.written.length > DEPTH_MAX) {
      return this.fail(place, `is nested more than ${DEPTH_MAX} levels deep`);
    }
    const origin = this.options.origins?.[pathKey(place.written)];
    if (origin !== undefined) this.origins[pathKey(place.path)] = origin;
    const here = { ...place, node: branchOf(place.node, value) };

    if (Array.isArray(value)) return this.readList(value, here);
    if (isJsonObject(value)) {
      const object = this.readObject(value, here);
      const isPlainSecret = place.node.secret_entry && object.kind !== 'value';
      return isPlainSecret && typeof object.value === 'string' ? object.value : object;
    }
    if (typeof value !== 'string' && typeof value !== 'number' && typeof value !== 'boolean') {
      if (here.node.type === 'object') return {};
      return place.node.type || place.node.anyOf ? this.fail(place, 'has no value') : null;
    }
    const isOneWord = /^[^\s,]+$/.test(String(value));
    if (here.node.items && isOneWord) return [this.read(value, { ...here, node: here.node.items })];
    const scalar = here.node.key_digest
      ? digestOfKey(String(value), place.path[1] ?? '')
      : readScalar(value, here.node, this.options.typed?.[pathKey(place.written)]);
    return scalar.ok ? scalar.value : this.fail(place, scalar.error.message);
  }

  private readList(items: unknown[], { node, path, written }: Place): unknown[] {
    const names = new Set<string>();
    return items.map((item, index) => {
      const place = { node: node.items ?? {}, path, written: [...written, String(index)] };
      const name = node.keyed_by ? this.nameOf(item, node.keyed_by, place) : undefined;
      place.path = [...path, name ?? String(index)];
      if (name !== undefined && names.has(name)) this.fail(place, 'is in the list twice');
      if (name !== undefined) names.add(name);
      return this.read(item, place);
    });
  }

  /** An item's name is part of its path, so a first pass reads it before anything is reported. */
  private nameOf(item: unknown, fields: string[], place: Place): string | undefined {
    const trial = new Reader(this.options);
    const name = itemName(trial.read(item, place), fields);
    if (name === undefined && trial.problems.length === 0) {
      this.fail(place, `has an item without ${fields.join(' and ')}`);
    }
    return name;
  }

  private readObject(object: JsonObject, place: Place): JsonObject {
    const result: JsonObject = {};
    const members = respell(object, place.node);
    // A key that moved into a section goes in after that section.
    for (const member of members.sort((a, b) => a.target.length - b.target.length)) {
      const here = {
        node: nodeAt(member.target, place.node) ?? {},
        path: [...place.path, ...member.target],
        written: [...place.written, ...member.written],
      };
      const mistake = checkKey(member, place.node);
      if (mistake) this.fail(here, mistake);
      else if (!put(result, member.target, this.readMember(member.value, here, place.node))) {
        this.fail(here, 'is given twice, under two spellings');
      }
    }
    return result;
  }

  private readMember(value: unknown, place: Place, parent: SchemaNode): unknown {
    if (value !== null && value !== undefined) return this.read(value, place);
    const isFreeForm = !place.node.type && !place.node.anyOf;
    if (this.options.nullRemoves && !isFreeForm) return void this.removals.push(place.path);
    // `allow:` with every entry commented out is as ambiguous as `allow: []`.
    if (place.node.minItems) return this.read([], place);
    return parent.properties ? undefined : this.read(value, place);
  }

  private fail({ path, written }: Place, message: string): undefined {
    const { origins } = this.options;
    this.problems.push({ path, message, ...(origins && { origin: originOf(origins, written) }) });
    return undefined;
  }
}

function checkKey({ target: [key = ''] }: Member, node: SchemaNode): string | undefined {
  if (key === '__proto__' || !isStorable(key)) return 'cannot be used as a name';
  const choices = node.propertyNames?.enum?.map(String);
  if (choices ? choices.includes(key) : childNode(node, key)) return undefined;
  return `is not a known key. ${suggest(key, choices ?? Object.keys(node.properties ?? {}))}`;
}

/** False when the place is taken. */
function put(object: JsonObject, [key = '', ...rest]: Path, value: unknown): boolean {
  if (value === undefined) return true;
  if (rest.length > 0) {
    const section = (object[key] ??= {});
    return isJsonObject(section) && put(section, rest, value);
  }
  if (Object.hasOwn(object, key)) return false;
  object[key] = value;
  return true;
}
