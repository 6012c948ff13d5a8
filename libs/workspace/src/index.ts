export { eraseTenantFiles, eraseUserFiles, removeTree } from './erase.ts';
export type { FolderEntry, FolderPage } from './folder-page.ts';
export { copyStoresOf, keepCopy, type KeepOptions } from './kept-copies.ts';
export { keptIdOf, originalOf } from './kept-path.ts';
export { locateWorkspace, mcpFolder, tenantFolder, userFolder } from './location.ts';
export type { OpenFile } from './open-file.ts';
export { normalisePath, SKILLS_FOLDER, TEAM_FOLDER } from './path.ts';
export type { FileContent, WriteOptions } from './staged-write.ts';
export { Workspace } from './workspace.ts';
