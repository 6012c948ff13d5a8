// Writes the specs of every built pack, so that each service knows all the built-in tools.
import fs from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { specsOf } from '#tool-kit';

const FOLDER = 'libs/contracts/generated';

const sources = ['libs', 'services'].flatMap((area) =>
  fs.readdirSync(area, { recursive: true }).map((file) => path.join(area, file)),
);
const packs = [];
for (const source of sources.filter(
  (file) => file.endsWith('.pack.ts') && !file.includes('/testing/'),
)) {
  const built = await import(pathToFileURL(path.join('dist', source.replace(/ts$/, 'js'))).href);
  packs.push(...Object.values(built).filter((exported) => exported.host && exported.tools));
}

fs.rmSync(FOLDER, { recursive: true, force: true });
fs.mkdirSync(FOLDER, { recursive: true });
for (const pack of packs) {
  const text = `${JSON.stringify(specsOf(pack), null, 2)}\n`;
  fs.writeFileSync(`${FOLDER}/${pack.name}.json`, text, { flag: 'wx' });
}
