// What proto/ declares, as every generator of types reads it.
import { execFileSync } from 'node:child_process';
import { createFileRegistry, fromBinary } from '@bufbuild/protobuf';
import { FileDescriptorSetSchema } from '@bufbuild/protobuf/wkt';

const image = execFileSync('node_modules/.bin/buf', [
  'build',
  '--as-file-descriptor-set',
  '-o',
  '-',
]);
export const registry = createFileRegistry(fromBinary(FileDescriptorSetSchema, image));
export const files = [...registry.files].filter(
  ({ name }) => name.startsWith('toolplane/') && name !== 'toolplane/v1/options',
);

export const snake = (name) => name.replace(/(?<=.)[A-Z]/g, '_$&').toLowerCase();

export function commentAt(file, ...path) {
  const place = file.proto.sourceCodeInfo.location.find((at) => at.path.join() === path.join());
  return (place?.leadingComments ?? '').trim().replace(/\s+/g, ' ');
}
