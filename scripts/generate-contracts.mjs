// Writes the types of proto/: the public ones into the client, the others into libs/contracts.
// They keep the wire's snake_case, so a message is sent with JSON.stringify and needs no conversion.
// protobuf-es reads the declarations, but its messages cannot carry ours: its `fromJson` refuses a
// number as an id, which callers may send, and a bigint in a call's arguments. It would also cost
// a call about 1.5 µs more (`npm run bench -- wire`).
import fs from 'node:fs';
import { ScalarType } from '@bufbuild/protobuf';
import { declarationOf, optionOf } from './contracts/declaration.mjs';
import { commentAt, files, registry, snake } from './contracts/descriptors.mjs';

const PUBLIC_FOLDER = 'clients/typescript/src/wire/generated';
const FOLDER = 'libs/contracts/src/generated';
const KNOWN_TYPES = {
  [ScalarType.STRING]: ['string', 'string'],
  [ScalarType.BOOL]: ['boolean', 'bool'],
  [ScalarType.UINT32]: ['number', 'uint'],
  [ScalarType.DOUBLE]: ['number', 'number'],
  'google.protobuf.Value': ['unknown', 'json'],
  'google.protobuf.Struct': ['Record<string, unknown>', 'object'],
};

const camel = (name) => name[0].toLowerCase() + name.slice(1);
const shapeName = (message) => `${camel(message.name)}Shape`;

/** toolplane/v1/tools becomes public-tools, and toolplane/internal/v1/hosts internal-hosts. */
function moduleName(file) {
  const [, area, name] = /^toolplane\/(?:(\w+)\/)?v1\/(\w+)$/.exec(file.name);
  return `${area ?? 'public'}-${name.replaceAll('_', '-')}.ts`;
}

const isPublic = (file) => file.proto.package === 'toolplane.v1';

/** How `importer`, or a file beside those that are not public, names `file`. */
const specifierOf = (file, importer) =>
  isPublic(file) && !(importer && isPublic(importer)) ? '#wire' : `./${moduleName(file)}`;

const doc = (text, indent = '') => (text ? `${indent}/** ${text} */\n` : '');

function describeField(field, use) {
  const known = KNOWN_TYPES[field.scalar ?? field.message?.typeName];
  if (!known && !field.message) {
    throw new Error(`${field.toString()}: use string, bool, uint32, double or a message.`);
  }
  const item = known?.[0] ?? use(field.message).name;
  const kind = known ? `'${known[1]}'` : `() => ${shapeName(field.message)}`;
  const isList = field.fieldKind === 'list';
  if (optionOf(registry, field, 'as_sent')) {
    const shape = `${kind}, '${isList ? 'list' : 'optional'}', true`;
    return { type: isList ? `${item}[]` : item, optional: true, shape };
  }
  if (isList) return { type: `${item}[]`, shape: `${kind}, 'list'` };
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
    const { owner, reach, routes, nats } = declarationOf(registry, method, summary);
    const [request, reply] = [use(method.input), use(method.output)];
    return `${doc(summary, '  ')}  ${camel(method.name)}: operation({
    subject: '${service.file.proto.package}.${snake(name)}.${snake(method.name)}',
    summary: ${JSON.stringify(summary)},
    owner: ${JSON.stringify(owner)},
    reach: '${reach}',
    nats: ${JSON.stringify(nats)},
    request: ${shapeName(request)},
    reply: ${shapeName(reply)},
    routes: [${routes.map((route) => `\n      ${JSON.stringify(route)},\n    `).join('')}],
  }),\n`;
  });
  return `export const ${name} = {\n${operations.join('')}};\n`;
}

function renderFile(file) {
  const helpers = file.services.length > 0 ? '{ operation, type Shape }' : 'type { Shape }';
  const imports = new Set([
    `import ${helpers} from '${isPublic(file) ? '../shape.ts' : '#wire'}';`,
  ]);
  const use = (message) => {
    if (message.file === file) return message;
    const names = `type ${message.name}, ${shapeName(message)}`;
    imports.add(`import { ${names} } from '${specifierOf(message.file, file)}';`);
    return message;
  };
  const parts = [
    ...file.messages.map((message, index) => renderMessage(message, index, use)),
    ...file.services.map((service, index) => renderService(service, index, use)),
  ];
  return [`// Generated from proto/${file.name}.proto.`, ...imports, '', ...parts].join('\n');
}

function renderList(files) {
  const services = files.flatMap((file) => file.services);
  const nameOf = (service) => service.name.replace(/Service$/, '');
  return `// Generated from proto/.
import type { Operation } from '#wire';
${services.map((each) => `import { ${nameOf(each)} } from '${specifierOf(each.file)}';\n`).join('')}
export const OPERATIONS: readonly Operation[] = [
${services.map((each) => `  ...Object.values(${nameOf(each)}),\n`).join('')}];
`;
}

function writeFolder(folder, modules) {
  fs.rmSync(folder, { recursive: true, force: true });
  fs.mkdirSync(folder, { recursive: true });
  for (const [name, text] of modules) fs.writeFileSync(`${folder}/${name}`, text);
  const exported = modules.map(([name]) => `export * from './${name}';\n`);
  fs.writeFileSync(`${folder}/index.ts`, exported.sort((a, b) => a.localeCompare(b)).join(''));
}

const moduleOf = (file) => [moduleName(file), renderFile(file)];
writeFolder(PUBLIC_FOLDER, files.filter(isPublic).map(moduleOf));
writeFolder(FOLDER, [
  ...files.filter((file) => !isPublic(file)).map(moduleOf),
  ['operations.ts', renderList(files)],
]);
