// Writes the JSON Schema that editors use for configuration files.
import fs from 'node:fs';
import { editorSchema } from '../dist/libs/config/src/index.js';

fs.mkdirSync('docs/generated', { recursive: true });
fs.writeFileSync(
  'docs/generated/toolplane.schema.json',
  `${JSON.stringify(editorSchema(), null, 1)}\n`,
);
