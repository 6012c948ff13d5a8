// The bootstrap names missing programs before anything is built, from a copy of the library's list.
import fs from 'node:fs';

const SOURCE = 'libs/local-servers/src/programs/program-catalogue';
const code = fs.readFileSync(`dist/${SOURCE}.js`, 'utf8').replace(/^\/\/.*\n?/gm, '');
fs.writeFileSync(
  'scripts/generated/program-catalogue.js',
  `// Generated from ${SOURCE}.ts.\n${code}`,
);
