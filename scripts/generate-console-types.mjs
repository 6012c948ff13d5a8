// Writes the console's types from the gateway's OpenAPI document.
import fs from 'node:fs';
import openApiTypes from 'openapi-typescript';
import { openApiJson } from '../dist/services/tool-gateway/src/api.js';

const document = JSON.parse(openApiJson());
const names = Object.keys(document.components.schemas).sort();
const aliases = names.map((name) => `export type ${name} = components['schemas']['${name}'];\n`);
const types = await openApiTypes(document);

fs.mkdirSync('apps/console/src/api/generated', { recursive: true });
fs.writeFileSync('apps/console/src/api/generated/api.ts', `${types}\n${aliases.join('')}`);
