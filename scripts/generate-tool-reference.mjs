// Writes docs/tools.md from the manifest.
import fs from 'node:fs';
import { builtinTools } from '#contracts';

const code = (text) => `\`${text}\``;
const cell = (text) => String(text).replaceAll('|', '\\|').replaceAll('\n', ' ');

function typeOf(schema) {
  if (schema.enum) return schema.enum.map(code).join(', ');
  if (schema.const !== undefined) return code(schema.const);
  if (schema.anyOf ?? schema.oneOf)
    return [...new Set((schema.anyOf ?? schema.oneOf).map(typeOf))].join(' or ');
  if (schema.type === 'array') return `list of ${typeOf(schema.items ?? {})}`;
  const bounded = schema.minimum !== undefined && schema.maximum !== undefined;
  return `${[schema.type ?? 'any'].flat().join(' or ')}${bounded ? ` ${schema.minimum} to ${schema.maximum}` : ''}`;
}

function table(heading, { properties = {}, required = [] } = {}) {
  const rows = Object.entries(properties).map(([name, schema]) => {
    const fallback = schema.default === undefined ? '' : code(JSON.stringify(schema.default));
    const cells = [code(name), typeOf(schema), required.includes(name) ? 'required' : fallback];
    return `| ${[...cells, schema.description ?? ''].map(cell).join(' | ')} |`;
  });
  if (rows.length === 0) return [];
  return [[`| ${heading} | Type | Default | |`, '|---|---|---|---|', ...rows].join('\n')];
}

function section(tool) {
  const groups = tool.groups.filter((group) => group !== 'builtin' && group !== 'goclaw');
  const facts = [
    `${tool.capability}, in ${tool.host}`,
    groups.length > 0 && `groups: ${groups.map(code).join(', ')}`,
    tool.aliases && `aliases: ${tool.aliases.map(code).join(', ')}`,
    tool.channels && `only on ${tool.channels.join(', ')}`,
  ];
  return [
    `## ${tool.name}`,
    tool.description,
    `*${facts.filter(Boolean).join('; ')}*`,
    ...table('Argument', tool.parameters),
    ...table('Setting', tool.settings),
  ].join('\n\n');
}

const introduction = `# Built-in tools

\`npm run generate\` writes this page from the tools' definitions. Every tool here is also in
\`group:builtin\` and \`group:goclaw\`.`;
const index = builtinTools().map(({ name }) => `[${name}](#${name})`);
const page = [introduction, index.join(' · '), ...builtinTools().map(section)];
fs.writeFileSync('docs/tools.md', `${page.join('\n\n')}\n`);
