import { mapSecrets, MASK, nodeAt, pathKey, secretsOf, type Problem, type Secret } from '#config';
import type { JsonObject } from '#contracts';
import type { Vault } from './vault.ts';

const TAG_LENGTH = 8;
const TAGGED = new RegExp(`^\\*{${MASK.length}}#[0-9a-f]{${TAG_LENGTH}}$`);
const UNKNOWN = 'is masked, but no stored value stands behind it. Read it again, or give the value';
const AMBIGUOUS =
  'is a mask that could stand for several stored values. Read the list again, and keep ' +
  `each mask as it is shown, such as ${MASK}#${'0'.repeat(TAG_LENGTH)}`;

const isListed = ({ path }: Secret): boolean => nodeAt(path.slice(0, -1))?.items !== undefined;

const listOf = ({ path }: Secret): string => pathKey(path.slice(0, -1));

/** A secret in a list has no name, and its position moves, so its mask says which one it is. */
export class ListMasks {
  constructor(private readonly vault: Vault) {}

  /** As administrators are shown it. */
  mask(document: JsonObject): JsonObject {
    const seconds = secretsOf(document).filter(
      (each) => each.path.at(-1) === '1' && isListed(each),
    );
    const withSeveral = new Set(seconds.map(listOf));
    return mapSecrets(document, (secret) => {
      if (secret.visible) return secret.value;
      return withSeveral.has(listOf(secret)) ? this.maskOf(secret) : MASK;
    });
  }

  /** Bare masks are taken only when there is one for each stored value that is not named. */
  unmask(given: JsonObject, stored: JsonObject): { document: JsonObject; problems: Problem[] } {
    const held = secretsOf(stored).filter(isListed);
    const byMask = new Map(held.map((secret) => [this.maskOf(secret), secret.value]));
    const named = mapSecrets(given, (secret) =>
      isListed(secret) ? (byMask.get(secret.value) ?? secret.value) : secret.value,
    );

    const items = secretsOf(named).filter(isListed);
    const unnamed = new Map<string, string[]>();
    for (const list of new Set(items.filter(({ value }) => value === MASK).map(listOf))) {
      const valuesIn = (secrets: Secret[]): string[] =>
        secrets.filter((secret) => listOf(secret) === list).map(({ value }) => value);
      const sent = valuesIn(items);
      const left = valuesIn(held).filter((value) => !sent.includes(value));
      if (left.length === sent.filter((value) => value === MASK).length) unnamed.set(list, left);
    }

    const problems: Problem[] = [];
    const document = mapSecrets(named, (secret) => {
      const { path, value } = secret;
      if (!isListed(secret) || (value !== MASK && !TAGGED.test(value))) return value;
      const found = value === MASK ? unnamed.get(listOf(secret))?.shift() : undefined;
      const hasRivals = value === MASK && held.some((each) => listOf(each) === listOf(secret));
      if (found === undefined) problems.push({ path, message: hasRivals ? AMBIGUOUS : UNKNOWN });
      return found ?? value;
    });
    return { document, problems };
  }

  /** Keyed, and different in each list, so that it tells nothing about the value. */
  private maskOf(secret: Secret): string {
    const digest = this.vault.derive('mask', `${listOf(secret)}/${secret.value}`);
    return `${MASK}#${digest.slice(0, TAG_LENGTH)}`;
  }
}
