import { Repeater } from '#concurrency';
import { mapSecrets, pathKey } from '#config';
import { type Actor, messageOf } from '#contracts';
import type { ConfigStore } from '../configuration/config-store.ts';
import type { Editor } from '../configuration/editor.ts';
import { scopeOfPath } from '../configuration/scope.ts';
import type { SecretFiles } from './secret-files.ts';

const ROUND_MS = 2_000;
const ROTATOR: Actor = { kind: 'master', tenant: '', key_id: '', name: 'secret files' };

/** Saves the secrets whose files have changed. One whose file cannot be read keeps its value. */
export class SecretRotator extends Repeater {
  /** Replicas get a new file at different times, so each acts only when its own copy changes. */
  private readonly seen = new Map<string, string>();

  constructor(
    private readonly store: ConfigStore,
    private readonly editor: Editor,
    private readonly files: SecretFiles,
  ) {
    super("Following secrets' files", ROUND_MS, () => this.rotate());
  }

  async rotate(): Promise<void> {
    const references = await this.files.references(this.store.database);
    for (const key of this.seen.keys()) if (!references.has(key)) this.seen.delete(key);
    const failures: string[] = [];
    const changed = new Map<string, Map<string, string>>();
    for (const [key, written] of references) {
      try {
        const value = await this.files.read(written);
        if (this.seen.get(key) === value) continue;
        const tenant = scopeOfPath(key.split('/').slice(1));
        changed.set(tenant, (changed.get(tenant) ?? new Map()).set(key, value));
      } catch (error) {
        failures.push(`${key} ${messageOf(error)}`);
      }
    }
    for (const [tenant, values] of changed) {
      await this.save(tenant, values).catch((error: unknown) => failures.push(messageOf(error)));
    }
    if (failures.length > 0) throw new Error(failures.join('\n'));
  }

  /** One revision, so that a name and its password change together. */
  private async save(tenant: string, values: Map<string, string>): Promise<void> {
    await this.store.exclusively(async (tx) => {
      const references = await this.files.references(tx);
      await this.editor.edit(tx, {
        actor: ROTATOR,
        cause: 'secret file changed',
        scopes: [tenant],
        propose: ({ document }) =>
          mapSecrets(document, ({ path, value }) => {
            const key = pathKey(path);
            return values.has(key) ? (references.get(key) ?? value) : value;
          }),
      });
    });
    for (const [key, value] of values) this.seen.set(key, value);
  }
}
