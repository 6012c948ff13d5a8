// Writes the console's types from the OpenAPI document of a Toolplane that it starts for a moment.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

const TARGET = 'apps/console/src/api/generated/api.ts';
const START_MS_MAX = 600_000;
const TENANT_PREFIX = '/v1/admin/tenants/{tenant}';
const SCALARS = { string: 'string', integer: 'number', number: 'number', boolean: 'boolean' };

async function readDocument() {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'toolplane-openapi-'));
  const flags = ['--data', folder, '--http-port', '0', '--nats-port', '0', '--sandbox', 'host'];
  const plane = spawn(process.execPath, ['dist/apps/cli/src/main.js', 'up', ...flags], {
    stdio: ['ignore', 'ignore', 'pipe'],
    timeout: START_MS_MAX,
  });
  const complaints = plane.stderr.toArray();
  const exited = once(plane, 'exit');
  try {
    const file = path.join(folder, 'connection.json');
    while (!fs.existsSync(file)) {
      if (await Promise.race([exited, sleep(100)])) {
        throw new Error(`toolplane up did not start:\n${(await complaints).join('')}`);
      }
    }
    const { http_url } = JSON.parse(fs.readFileSync(file, 'utf8'));
    return await (await fetch(`${http_url}/openapi.json`)).json();
  } finally {
    plane.kill();
    await exited;
    fs.rmSync(folder, { recursive: true, force: true });
  }
}

const byName = ([left], [right]) => (left < right ? -1 : 1);
const keyOf = (name) => (/^\w+$/.test(name) ? name : JSON.stringify(name));

function objectOf(fields, indent) {
  const lines = fields.map(({ name, required, schema }) => {
    const type = typeOf(schema, `${indent}  `);
    return `${indent}  ${keyOf(name)}${required ? '' : '?'}: ${type};\n`;
  });
  return lines.length > 0 ? `{\n${lines.join('')}${indent}}` : 'Record<never, never>';
}

function typeOf(schema = {}, indent = '') {
  if (schema.$ref) return schema.$ref.split('/').at(-1);
  if ('const' in schema) return JSON.stringify(schema.const);
  if (schema.enum) return schema.enum.map((value) => JSON.stringify(value)).join(' | ');
  const options = schema.anyOf ?? schema.oneOf;
  if (options) return options.map((option) => typeOf(option, indent)).join(' | ');
  if (schema.type === 'array') return `Array<${typeOf(schema.items, indent)}>`;
  if (schema.type !== 'object') return SCALARS[schema.type] ?? 'unknown';
  if (!schema.properties) {
    const values = typeof schema.additionalProperties === 'object' && schema.additionalProperties;
    return `Record<string, ${typeOf(values || {}, indent)}>`;
  }
  const fields = Object.entries(schema.properties).map(([name, field]) => ({
    name,
    required: schema.required?.includes(name),
    schema: field,
  }));
  return objectOf(fields, indent);
}

function routeOf(method, url, { parameters = [], requestBody, responses }) {
  const isTenants = url.startsWith(TENANT_PREFIX);
  const fields = parameters.filter(({ name }) => !(isTenants && name === 'tenant'));
  const body = requestBody?.content['application/json']?.schema;
  if (body) fields.push({ name: 'body', required: true, schema: body });
  const reply = typeOf(responses[200]?.content?.['application/json']?.schema, '    ');
  const name = `${method.toUpperCase()} ${url.replace(TENANT_PREFIX, '~')}`;
  return [name, `{\n    input: ${objectOf(fields, '    ')};\n    reply: ${reply};\n  }`];
}

const { paths, components } = await readDocument();
const types = Object.entries(components.schemas)
  .sort(byName)
  .map(([name, schema]) => `export type ${name} = ${typeOf(schema)};\n`);
const routes = Object.entries(paths)
  .flatMap(([url, methods]) => Object.entries(methods).map(([verb, it]) => routeOf(verb, url, it)))
  .sort(byName)
  .map(([name, type]) => `  '${name}': ${type};\n`);

fs.mkdirSync(path.dirname(TARGET), { recursive: true });
fs.writeFileSync(
  TARGET,
  `// Generated from /openapi.json by scripts/generate-console-types.mjs. Do not edit.

${types.join('\n')}
/** \`~\` stands for ${TENANT_PREFIX}. */
export interface Routes {
${routes.join('')}}
`,
);
