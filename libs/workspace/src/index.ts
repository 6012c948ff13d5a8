export { eraseTenantFiles, eraseUserFiles, removeTree } from './erase.ts';
export type { FolderEntry, FolderPage } from './folder-page.ts';
export { locateWorkspace, type WorkspaceLocation, type WorkspaceOwner } from './location.ts';
export type { OpenFile } from './open-file.ts';
export { normalisePath, SKILLS_FOLDER, TEAM_FOLDER } from './path.ts';
export type { FileContent, WriteOptions } from './staged-write.ts';
export { type FileInfo, Workspace } from './workspace.ts';
