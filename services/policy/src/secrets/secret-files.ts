import { readFile, realpath, stat } from 'node:fs/promises';
import { resolve, sep } from 'node:path';
import {
  decodeText,
  describeProblem,
  mapSecrets,
  type Origins,
  pathKey,
  type Problem,
  refuseProblems,
  type Secret,
  secretsOf,
} from '#config';
import { type Actor, Fault, type JsonObject, messageOf } from '#contracts';
import type { Sql } from '#event-store';
import { isMaster } from '../access/actor.ts';
import type { Vault } from './vault.ts';

const REFERENCE = /\$\{file:([^}]*)\}/g;
const FILE_BYTES_MAX = 64 * 1024;
/** Of the vault. No tenant can have this name. */
const SCOPE = '_references';

/** Secrets as they were written, with `${file:NAME}` in them, by `pathKey`. */
export type References = Map<string, string>;

const valuesOf = (document: JsonObject): Map<string, string> =>
  new Map(secretsOf(document).map(({ path, value }) => [pathKey(path), value]));

/**
 * Secrets that come from files. A document holds what the file held, like any other secret, so it
 * is checked, scrubbed and retired alike. The reference is kept beside it, to be read again.
 */
export class SecretFiles {
  constructor(
    private readonly vault: Vault,
    private readonly folder: string | undefined,
  ) {}

  references(sql: Sql): Promise<References> {
    return this.vault.read(sql, SCOPE);
  }

  /** Fills in the references that a change brings. What is stored is a value, whatever it looks like. */
  async fill(
    actor: Actor,
    { proposed, stored }: Record<'proposed' | 'stored', JsonObject>,
    origins: Origins,
  ): Promise<{ document: JsonObject; references: References }> {
    const references: References = new Map();
    const written = secretsOf(proposed).filter(({ value }) => value.match(REFERENCE));
    if (written.length === 0) return { document: proposed, references };
    const [held, filled] = [valuesOf(stored), new Map<string, string>()];
    const problems: Problem[] = [];
    for (const secret of written) {
      const { path, value } = secret;
      const key = pathKey(path);
      if (held.get(key) === value) continue;
      // An administrator could send a file's text to any server, as a header.
      if (!isMaster(actor)) {
        const message = 'needs a master key, since it reads a file of the policy service';
        throw new Fault('denied', describeProblem({ path, message }, origins));
      }
      try {
        checkPlace(secret);
        filled.set(key, await this.read(value));
        references.set(key, value);
      } catch (error) {
        problems.push({ path, message: messageOf(error) });
      }
    }
    refuseProblems(problems, origins);
    const document = mapSecrets(proposed, ({ path, value }) => filled.get(pathKey(path)) ?? value);
    return { document, references };
  }

  /** A secret stops following its file when it is removed, given another value, or made visible. */
  async save(sql: Sql, given: References, before: JsonObject, after: JsonObject): Promise<void> {
    const earlier = valuesOf(before);
    for (const { path, value, visible } of secretsOf(after)) {
      if (!visible && earlier.get(pathKey(path)) === value) earlier.delete(pathKey(path));
    }
    await this.vault.remove(sql, SCOPE, [...earlier.keys()]);
    await this.vault.write(sql, SCOPE, given);
  }

  /** The secret as its files have it now. An error's message follows the secret's path. */
  async read(written: string): Promise<string> {
    const texts = new Map<string, string>();
    for (const [, name = ''] of written.matchAll(REFERENCE)) {
      try {
        texts.set(name, await this.textOf(name));
      } catch (error) {
        const isMissing = (error as NodeJS.ErrnoException).code === 'ENOENT';
        const cause = isMissing ? `${this.folder} has no such file` : messageOf(error);
        throw new Error(`cannot be read from ${JSON.stringify(name)}: ${cause}`, { cause: error });
      }
    }
    return written.replace(REFERENCE, (_reference, name: string) => texts.get(name) ?? '');
  }

  private async textOf(name: string): Promise<string> {
    if (!this.folder) throw new Error('the policy service has no TOOLPLANE_SECRET_FILES_DIR');
    const [folder, file] = [
      await realpath(this.folder),
      await realpath(resolve(this.folder, name)),
    ];
    if (!file.startsWith(folder + sep)) throw new Error(`it is not inside ${this.folder}`);
    const status = await stat(file);
    if (!status.isFile()) throw new Error('it is not a regular file');
    if (status.size > FILE_BYTES_MAX) throw new Error(`it is over ${FILE_BYTES_MAX} bytes`);
    const text = decodeText(await readFile(file), name);
    const line = text.replace(/\n+$/, '');
    if (line === '') throw new Error('it is empty');
    // A token has no line end, but ssh refuses a private key without its last one.
    return line.includes('\n') ? text : line;
  }
}

function checkPlace({ path, visible }: Secret): void {
  if (visible) throw new Error('is of kind value, which administrators see, so it takes no file');
  if (path.at(-2) === 'scrub_values')
    throw new Error('takes no file. Name it under secrets instead');
}
