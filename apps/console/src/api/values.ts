export type JsonObject = Record<string, unknown>;

/** What reads show for a secret. Saving it keeps the stored value. */
export const MASK = '********';

export const isObject = (value: unknown): value is JsonObject =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

export const ownValue = (object: JsonObject, key: string): unknown =>
  Object.hasOwn(object, key) ? object[key] : undefined;
