import { secretPath } from '../snapshot/secret-path.ts';

/** From the top of a file. An item of a named list goes by its name, any other by its position. */
export type Path = readonly string[];

/** Where each part of a document was written, as `file:line`, by `pathKey`. */
export type Origins = Record<string, string>;

export const pathKey = (path: Path): string => `/${secretPath(...path)}`;

export const isWithin = (path: Path, parent: Path): boolean =>
  parent.every((key, index) => path[index] === key);

export function showPath(path: Path): string {
  const parts = path.map((key) =>
    /^[\w:>-]+$/.test(key) ? `.${key}` : `[${JSON.stringify(key)}]`,
  );
  return parts.join('').replace(/^\./, '');
}

/** The origin of the path, or else of the closest thing around it. */
export function originOf(origins: Origins, path: Path): string {
  for (let length = path.length; length >= 0; length -= 1) {
    const origin = origins[pathKey(path.slice(0, length))];
    if (origin !== undefined) return origin;
  }
  return '';
}
