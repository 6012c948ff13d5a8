import type { Schema } from './schema.ts';

/** Each is matched against a path such as `AgentConfig.sandbox.user`, with `*` for any item. */
const KEYS = [
  /\.sandbox\.(allowed_domains|read_paths|user|runtime_class)$/,
  /\.network\.allow_private$/,
  /(^settings|\.memory|\.providers)\b.*[._](base_url|api_base|endpoint)$/,
  /^SecureCliConfig\.(binary_path|allowed_domains|helpers)$/,
  /^McpServerConfig\.(command|args|env|sandbox)$/,
];
const CHOICES: [path: RegExp, choice: unknown][] = [
  [/\.sandbox\.backend$/, 'host'],
  [/\.sandbox\.network_enabled$/, true],
  [/^McpServerConfig\.transport$/, 'stdio'],
];

/** Marks what always needs a master key, so that a tenant's administrator is not offered it. */
export function markMasterOnly(schema: Schema, path: string): Schema {
  const { properties, items, additionalProperties: values } = schema;
  const marked = Object.entries(properties ?? {}).map(([key, it]) => [
    key,
    markMasterOnly(it, `${path}.${key}`),
  ]);
  return {
    ...schema,
    needsMaster: KEYS.some((key) => key.test(path)),
    masterChoice: CHOICES.find(([key]) => key.test(path))?.[1],
    properties: properties && Object.fromEntries(marked),
    items: items && markMasterOnly(items, `${path}.*`),
    additionalProperties: typeof values === 'object' ? markMasterOnly(values, `${path}.*`) : values,
  };
}

/** An administrator may keep what a master key chose. */
export function withoutMasterChoice(schema: Schema, stored: unknown): Schema {
  const { masterChoice, enum: choices = [true, false] } = schema;
  if (masterChoice === undefined || masterChoice === stored) return schema;
  return { ...schema, enum: choices.filter((choice) => choice !== masterChoice) };
}
