// Writes the console's types from the gateway's OpenAPI document, and who may use each route.
import fs from 'node:fs';
import openApiTypes from 'openapi-typescript';
import { ENDPOINTS, openApiJson } from '../dist/services/tool-gateway/src/api.js';

const document = JSON.parse(openApiJson());
const names = Object.keys(document.components.schemas).sort();
const aliases = names.map((name) => `export type ${name} = components['schemas']['${name}'];\n`);
const types = await openApiTypes(document);
const roles = ENDPOINTS.map(({ method, path, keys }) => {
  const route = `${method} ${path.replace('/v1/admin/tenants/{tenant}', '~')}`;
  return `  '${route}': '${keys.toSorted().join(' ')}',\n`;
});

fs.mkdirSync('apps/console/src/api/generated', { recursive: true });
fs.writeFileSync('apps/console/src/api/generated/api.ts', `${types}\n${aliases.join('')}`);
fs.writeFileSync(
  'apps/console/src/api/generated/roles.ts',
  `// Made by \`npm run generate\`.\nexport const ROLES = {\n${roles.sort().join('')}};\n`,
);
