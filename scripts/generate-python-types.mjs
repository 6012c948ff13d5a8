// Writes the Python client's messages and operations from proto/. What a caller sends is a
// TypedDict, and what it only receives is a dataclass.
import fs from 'node:fs';
import { ScalarType } from '@bufbuild/protobuf';
import { ERROR_CODES, MESSAGE_BYTES_MAX } from '../dist/libs/contracts/src/index.js';
import { commentAt, files, registry, snake } from './contracts/descriptors.mjs';

const FOLDER = 'clients/python/src/toolplane/generated';
const HEADING = '# Generated from proto/ by scripts/generate-python-types.mjs.';
/** Python's keywords that a field might be named for. Such a field ends with an underscore. */
const KEYWORDS = ['async', 'class', 'from', 'global', 'import', 'in', 'is', 'pass', 'with'];
const KNOWN_TYPES = {
  [ScalarType.STRING]: ['str', '""'],
  [ScalarType.BOOL]: ['bool', 'False'],
  [ScalarType.UINT32]: ['int', '0'],
  [ScalarType.DOUBLE]: ['float', '0'],
  'google.protobuf.Value': ['Any', 'None'],
  'google.protobuf.Struct': ['dict[str, Any]', 'field(default_factory=dict)'],
};

const knownType = (field) => KNOWN_TYPES[field.scalar ?? field.message.typeName];
const docstring = (text) => (text ? [`    """${JSON.stringify(text).slice(1, -1)}"""`] : []);

/** Adds a message after those that it holds, which is the order in which Python needs them. */
function collect(messages, message) {
  for (const field of message.fields) if (!knownType(field)) collect(messages, field.message);
  return messages.add(message);
}

function declare(field, isSent) {
  const { name, fieldKind, message, proto } = field;
  const [item, empty] = knownType(field) ?? [
    message.name,
    `field(default_factory=${message.name})`,
  ];
  const [type, fallback] = {
    list: [`list[${item}]`, 'field(default_factory=list)'],
    map: [`dict[str, ${item}]`, 'field(default_factory=dict)'],
  }[fieldKind] ?? [item, empty];
  const isOptional = proto.proto3Optional && type !== 'Any';
  if (isSent) return `${name}: ${type}${isOptional ? ' | None' : ''}`;
  const attribute = KEYWORDS.includes(name) ? `${name}_` : name;
  return `${attribute}: ${isOptional ? `${type} | None = None` : `${type} = ${fallback}`}`;
}

function renderMessage(message, isSent) {
  const { file, name, fields } = message;
  const index = file.messages.indexOf(message);
  return [
    isSent
      ? `class ${name}(TypedDict, total=False):`
      : `@dataclass(frozen=True, kw_only=True)\nclass ${name}:`,
    ...docstring(commentAt(file, 4, index)),
    ...fields.flatMap((field, at) => [
      `    ${declare(field, isSent)}`,
      ...docstring(commentAt(file, 4, index, 2, at)),
    ]),
  ].join('\n');
}

function renderService(service) {
  const { file, methods } = service;
  const group = service.name.replace(/Service$/, '');
  const operations = methods.flatMap(({ name, input, output }, at) => [
    `    ${snake(name)} = Operation[messages.${input.name}, messages.${output.name}](`,
    `        "${file.proto.package}.${snake(group)}.${snake(name)}", messages.${output.name}`,
    '    )',
    ...docstring(commentAt(file, 6, file.services.indexOf(service), 2, at)),
  ]);
  return [`class ${group}:`, ...operations].join('\n');
}

const write = (name, parts) =>
  fs.writeFileSync(`${FOLDER}/${name}.py`, `${HEADING}\n${parts.join('\n\n\n')}\n`);

const services = files
  .filter((file) => file.proto.package === 'toolplane.v1')
  .flatMap((file) => file.services);
const methods = services.flatMap((service) => service.methods);
const sent = methods.map(({ input }) => input).reduce(collect, new Set());
const replies = [
  ...methods.map(({ output }) => output),
  registry.getMessage('toolplane.v1.UploadedFile'),
];
const messages = replies.reduce(collect, new Set(sent));

fs.mkdirSync(FOLDER, { recursive: true });
write('__init__', [`MESSAGE_BYTES_MAX = ${MESSAGE_BYTES_MAX}`]);
write('messages', [
  'from dataclasses import dataclass, field\nfrom typing import Any, Literal, TypedDict',
  `ErrorCode = Literal[\n${ERROR_CODES.map((code) => `    "${code}",\n`).join('')}]`,
  ...Array.from(messages, (message) => renderMessage(message, sent.has(message))),
]);
write('operations', [
  'from toolplane._wire import Operation\nfrom toolplane.generated import messages',
  ...services.map(renderService),
]);
