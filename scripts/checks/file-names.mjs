import fs from 'node:fs';
import path from 'node:path';
import { filesUnder, listProjects } from '../projects/projects.mjs';

const PAGE = 'docs/development.md';

/** The manual's table is the only list of suffixes. */
export function findUnlistedSuffixes() {
  const [section = ''] = /^## File names$[^#]*/m.exec(fs.readFileSync(PAGE, 'utf8')) ?? [];
  const listed = [...section.matchAll(/^\|[^|]*/gm)].flatMap(
    ([cell]) => cell.match(/\.\w+/g) ?? [],
  );
  return [...listProjects(), 'examples', 'scripts', 'test']
    .flatMap(filesUnder)
    .filter((file) => /\.(tsx?|m?js)$/.test(file) && !file.includes('/generated/'))
    .flatMap((file) =>
      (path.parse(file).name.match(/\.[^.]*/g) ?? [])
        .filter((suffix) => !listed.includes(suffix))
        .map((suffix) => `${file}: ${PAGE} lists no suffix ${suffix}. Use a hyphen, or none.`),
    );
}
