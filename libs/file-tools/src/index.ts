export { containerSpaceOf } from './container/container.space.ts';
export { FileLocks } from './file-locks.ts';
export type { VirtualFiles } from './file-tools.deps.ts';
export { filePack } from './file.pack.ts';
export { scrubPage } from './secrets.ts';
export { decodeFile } from './text/encoding.ts';
export { replaceText } from './text/replace.ts';
export { requireAccess } from './file-access.ts';
export { cutPage } from './text/page.ts';
