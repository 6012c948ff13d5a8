import { expect, it } from '@jest/globals';
import { editorSchema, makeSnapshot, schemaAt } from '#config';
import { markMasterOnly } from '../../apps/console/src/forms/master-only.ts';
import { readSchema, type Schema, valuesOf } from '../../apps/console/src/forms/schema.ts';
import { masterOnlyChanges } from '../../services/policy/src/access/master-scope.ts';

const CONFIG = {
  agents: { coder: {} },
  secure_cli: [{ binary_name: 'gh' }],
  mcp_servers: { web: { transport: 'streamable-http', url: 'https://mcp.example' } },
};
const STDIO = { ...CONFIG, mcp_servers: { web: { transport: 'stdio', command: 'serve' } } };
/** Whether these need a master key depends on the CLI, so they are offered. */
const CONDITIONAL = /^(binary_name|preset|adapter_name|workspace_code)\b/;

type Trial = [key: string, value: unknown, isWithheld: boolean];

/** A value for each key of a form, and for each of its choices. */
function trialsOf(schema: Schema, isInside = false): Trial[] {
  const isWithheld = isInside || schema.needsMaster === true;
  const under = (name: string, inner: Schema, wrap: (value: unknown) => unknown) =>
    trialsOf(inner, isWithheld).map(([key, value, is]): Trial => [name + key, wrap(value), is]);
  if (schema.properties) {
    return Object.entries(schema.properties).flatMap(([name, inner]) =>
      under(`${name} `, inner, (value) => ({ [name]: value })),
    );
  }
  if (schema.items) return under('', schema.items, (value) => [value]);
  if (schema.type === 'object') return under('', valuesOf(schema), (value) => ({ a: value }));
  if (schema.enum || schema.type === 'boolean') {
    const choices = schema.enum ?? [true];
    return choices.map((it) => [`= ${String(it)}`, it, isWithheld || it === schema.masterChoice]);
  }
  return [['', /number|integer/.test(String(schema.type)) ? 1 : 'a', isWithheld]];
}

function merged(base: any, patch: any): unknown {
  if (typeof patch !== 'object') return patch;
  const copy = Array.isArray(patch) ? [] : { ...base };
  for (const key of Object.keys(patch)) copy[key] = merged(base?.[key], patch[key]);
  return copy;
}

const published = (...path: string[]) => schemaAt(['tenants', 'acme', ...path]);
const { agents, secure_cli, mcp_servers, ...ofTenant } = published().properties as any;
const { transport, ...ofServer } = mcp_servers.additionalProperties.properties;
const { grants: _grants, ...ofCli } = secure_cli.items.properties;
const inServer = (web: unknown) => ({ mcp_servers: { web } });

it.each<[string, unknown, (value: unknown) => unknown, object]>([
  ['TenantConfig', { properties: ofTenant }, (value) => value, CONFIG],
  ['AgentConfig', agents.additionalProperties, (coder) => ({ agents: { coder } }), CONFIG],
  ['settings', (editorSchema().$defs as any).settings, (settings) => ({ settings }), CONFIG],
  ['SecureCliConfig', { properties: ofCli }, (cli) => ({ secure_cli: [cli] }), CONFIG],
  ['McpServerConfig', { properties: { transport } }, inServer, CONFIG],
  ['McpServerConfig', { properties: ofServer }, inServer, STDIO],
])('withholds of %s just what the server refuses an administrator', (name, form, place, config) => {
  const before = makeSnapshot({ config } as never);
  const trials = trialsOf(markMasterOnly(readSchema(form), name)).filter(
    ([key]) => !CONDITIONAL.test(key),
  );
  const refused = trials.filter(([, value]) => {
    const after = { ...before, config: merged(before.config, place(value)) };
    return masterOnlyChanges(before, after as never).length > 0;
  });
  expect(trials).not.toEqual([]);
  expect(trials.filter(([, , isWithheld]) => isWithheld).map(([key]) => key)).toEqual(
    refused.map(([key]) => key),
  );
});
