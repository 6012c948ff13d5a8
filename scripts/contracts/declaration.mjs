// Reads the options of proto/toolplane/v1/options.proto into what the client's wire/route.ts types.
import { getOption, ScalarType, toJson } from '@bufbuild/protobuf';

const METHODS = ['get', 'post', 'put', 'delete'];
const KEY_KINDS = ['admin', 'agent', 'approver', 'viewer', 'master'];
const INPUT_TYPES = {
  [ScalarType.STRING]: 'string',
  [ScalarType.BOOL]: 'bool',
  [ScalarType.UINT32]: 'uint',
  'google.protobuf.Struct': 'object',
};

export function optionOf(registry, element, name) {
  const extension = registry.getExtension(`toolplane.v1.${name}`);
  const value = getOption(element, extension);
  if (!extension.message) return value;
  const plain = (message) => toJson(extension.message, message, { useProtoFieldName: true });
  return extension.fieldKind === 'list' ? Array.from(value, plain) : plain(value);
}

function commentOn({ parent, proto }) {
  const { file } = parent;
  const path = [4, file.messages.indexOf(parent), 2, parent.proto.field.indexOf(proto)].join();
  const place = file.proto.sourceCodeInfo.location.find((at) => at.path.join() === path);
  return place?.leadingComments.trim().replace(/\s+/g, ' ') || undefined;
}

function fieldOf(message, name) {
  const field = message.fields.find((each) => each.name === name);
  if (!field) throw new Error(`A route names ${name}, which ${message.name} does not have.`);
  return field;
}

function inputsOf(registry, message, place, entry, within = '') {
  const [name, fieldName = name] = entry.split('=');
  const field = fieldOf(message, fieldName);
  const type = INPUT_TYPES[field.scalar ?? field.message.typeName];
  if (!type && field.fieldKind === 'message' && !within) {
    const inner = (each) => inputsOf(registry, field.message, place, each.name, fieldName);
    return field.message.fields.flatMap(inner);
  }
  const isList = field.fieldKind === 'list';
  if (!type || field.fieldKind === 'map' || (isList && type !== 'string')) {
    throw new Error(`${field.toString()} cannot be a parameter. Take the body as an upload.`);
  }
  const input = { name, in: place, field: fieldName, type: isList ? 'list' : type };
  if (place === 'path') return [input];
  const check = optionOf(registry, field, 'check');
  return [{ ...input, ...(within && { within }), description: commentOn(field), ...check }];
}

/** The gateway names the actor, and holds a key to the {tenant} of the path and to no other. */
function requireScope(rpc, template, inputs) {
  const { actor, tenant } = rpc.input.field;
  if (inputs.some(({ field }) => field === 'actor')) throw new Error(`${template} takes an actor.`);
  const sources = inputs.filter(({ field }) => field === 'tenant');
  const isHeld = sources.length === 1 && sources[0].in === 'path' && sources[0].name === 'tenant';
  if (tenant && !isHeld && actor?.message?.name !== 'Actor') {
    throw new Error(`${template} needs {tenant} in its path, or an Actor for the owner to check.`);
  }
}

function routeOf(registry, rpc, declared, defaults) {
  const method = METHODS.find((name) => declared[name]);
  const { [method]: template, keys = [], query = [], body = [], ...rest } = declared;
  if (!method || keys.length === 0 || keys.some((kind) => !KEY_KINDS.includes(kind))) {
    throw new Error(
      `${rpc.toString()}: a route needs a path, and keys of ${KEY_KINDS.join(', ')}.`,
    );
  }
  const inPath = Array.from(template.matchAll(/\{(.+?)\}/g), ([, entry]) => entry);
  const filled = [...inPath, ...query, ...body, ...(rest.sets ?? []), rest.upload ?? '*']
    .filter((entry) => entry !== '*')
    .map((entry) => fieldOf(rpc.input, entry.split('=').at(-1)).name);
  const others = rpc.input.fields
    .map(({ name }) => name)
    .filter((name) => name !== 'actor' && !filled.includes(name));
  const inputs = Object.entries({ path: inPath, query, body }).flatMap(([place, entries]) =>
    entries
      .flatMap((entry) => (entry === '*' ? others : entry))
      .flatMap((entry) => inputsOf(registry, rpc.input, place, entry)),
  );
  requireScope(rpc, template, inputs);
  const isForViewers = method === 'get' && keys.includes('admin') && !rest.raw && !rest.no_store;
  return {
    ...defaults,
    method: method.toUpperCase(),
    path: template.replace(/=\w+\}/g, '}'),
    keys: [...new Set([...keys, ...(isForViewers ? ['viewer'] : []), 'master'])],
    inputs,
    ...rest,
  };
}

/** Who answers an operation, how far it reaches, its HTTP routes, and who uses its subject. */
export function declarationOf(registry, rpc, summary) {
  const service = rpc.parent;
  const owner = optionOf(registry, service, 'owner');
  if (!owner) throw new Error(`${service.toString()} needs the option (toolplane.v1.owner).`);
  const [, reach = 'public'] = /^toolplane\.(?:(\w+)\.)?v1$/.exec(service.file.proto.package);
  const group = service.name.replace(/Service$/, '');
  const id = `${reach === 'public' ? group.toLowerCase() : group}_${rpc.localName}`;
  const routes = optionOf(registry, rpc, 'route').map((route) =>
    routeOf(registry, rpc, route, { id, summary }),
  );
  return { owner, reach, routes, nats: optionOf(registry, rpc, 'nats') };
}
