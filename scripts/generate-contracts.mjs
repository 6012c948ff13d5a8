// Writes libs/contracts/src/generated from proto/. The types keep the wire's snake_case, so a
// message is sent with JSON.stringify and needs no conversion on the call path.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { createFileRegistry, fromBinary, ScalarType } from '@bufbuild/protobuf';
import { FileDescriptorSetSchema } from '@bufbuild/protobuf/wkt';

const FOLDER = 'libs/contracts/src/generated';
const KNOWN_TYPES = {
  [ScalarType.STRING]: ['string', 'string'],
  [ScalarType.BOOL]: ['boolean', 'bool'],
  [ScalarType.UINT32]: ['number', 'uint'],
  [ScalarType.DOUBLE]: ['number', 'number'],
  'google.protobuf.Value': ['unknown', 'json'],
  'google.protobuf.Struct': ['Record<string, unknown>', 'object'],
};

const snake = (name) => name.replace(/(?<=.)[A-Z]/g, '_$&').toLowerCase();
const camel = (name) => name[0].toLowerCase() + name.slice(1);
const shapeName = (message) => `${camel(message.name)}Shape`;

/** toolplane/v1/tools becomes public-tools, and toolplane/internal/v1/hosts internal-hosts. */
function moduleName(file) {
  const [, area, name] = /^toolplane\/(?:(\w+)\/)?v1\/(\w+)$/.exec(file.name);
  return `${area ?? 'public'}-${name.replaceAll('_', '-')}.ts`;
}

function commentAt(file, ...path) {
  const place = file.proto.sourceCodeInfo.location.find((at) => at.path.join() === path.join());
  return (place?.leadingComments ?? '').trim().replace(/\s+/g, ' ');
}
const doc = (text, indent = '') => (text ? `${indent}/** ${text} */\n` : '');

function describeField(field, use) {
  const known = KNOWN_TYPES[field.scalar ?? field.message?.typeName];
  if (!known && !field.message) {
    throw new Error(`${field.toString()}: use string, bool, uint32, double or a message.`);
  }
  const item = known?.[0] ?? use(field.message).name;
  const kind = known ? `'${known[1]}'` : `() => ${shapeName(field.message)}`;
  if (field.fieldKind === 'list') return { type: `${item}[]`, shape: `${kind}, 'list'` };
  if (field.fieldKind === 'map')
    return { type: `Record<string, ${item}>`, shape: `${kind}, 'map'` };
  const optional = field.proto.proto3Optional;
  return { type: item, optional, shape: optional ? `${kind}, 'optional'` : kind };
}

function renderMessage(message, index, use) {
  const fields = message.fields.map((field) => ({
    name: field.name,
    ...describeField(field, use),
  }));
  const members = fields.map(
    ({ name, type, optional }, at) =>
      `${doc(commentAt(message.file, 4, index, 2, at), '  ')}  ${name}${optional ? '?' : ''}: ${type};\n`,
  );
  return `${doc(commentAt(message.file, 4, index))}export interface ${message.name} {
${members.join('')}}
export const ${shapeName(message)}: Shape<${message.name}> = {
  name: '${message.name}',
  fields: [
${fields.map(({ name, shape }) => `    ['${name}', ${shape}],\n`).join('')}  ],
};
`;
}

function renderService(service, index, use) {
  const name = service.name.replace(/Service$/, '');
  const operations = service.methods.map((method, at) => {
    const summary = commentAt(service.file, 6, index, 2, at);
    return `${doc(summary, '  ')}  ${camel(method.name)}: {
    subject: '${service.file.proto.package}.${snake(name)}.${snake(method.name)}',
    summary: ${JSON.stringify(summary)},
    request: ${shapeName(use(method.input))},
    reply: ${shapeName(use(method.output))},
  },\n`;
  });
  return `export const ${name} = {\n${operations.join('')}};\n`;
}

function renderFile(file) {
  const imports = new Set(["import type { Shape } from '../shape.ts';"]);
  const use = (message) => {
    if (message.file === file) return message;
    const names = `type ${message.name}, ${shapeName(message)}`;
    imports.add(`import { ${names} } from './${moduleName(message.file)}';`);
    return message;
  };
  const parts = [
    ...file.messages.map((message, index) => renderMessage(message, index, use)),
    ...file.services.map((service, index) => renderService(service, index, use)),
  ];
  return [`// Generated from proto/${file.name}.proto.`, ...imports, '', ...parts].join('\n');
}

const image = execFileSync('node_modules/.bin/buf', [
  'build',
  '--as-file-descriptor-set',
  '-o',
  '-',
]);
const files = [...createFileRegistry(fromBinary(FileDescriptorSetSchema, image)).files].filter(
  (file) => file.name.startsWith('toolplane/'),
);
fs.rmSync(FOLDER, { recursive: true, force: true });
fs.mkdirSync(FOLDER, { recursive: true });
for (const file of files) fs.writeFileSync(`${FOLDER}/${moduleName(file)}`, renderFile(file));
const exported = files.map((file) => `export * from './${moduleName(file)}';\n`);
fs.writeFileSync(`${FOLDER}/index.ts`, exported.sort((a, b) => a.localeCompare(b)).join(''));
