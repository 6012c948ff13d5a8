import { posix } from 'node:path';

/** Where the members of a team see the folder that they share. */
export const TEAM_FOLDER = 'team';
/** Where an agent sees the skills that it uses. Nothing there can be changed. */
export const SKILLS_FOLDER = '.skills';
/** Steers the agent's heartbeat. */
export const CHECKLIST_FILE = 'HEARTBEAT.md';

const CONTAINER_ROOT = '/workspace';

/** What follows `root` in an absolute path, or undefined for a path that is not under it. */
export function below(root: string, path: string): string | undefined {
  if (path === root) return '.';
  return path.startsWith(`${root}/`) ? path.slice(root.length + 1) : undefined;
}

/** Also takes the name that a container has for the workspace, unless the host uses it too. */
export function belowWorkspace(root: string | undefined, path: string): string | undefined {
  if (root === undefined) return below(CONTAINER_ROOT, path);
  if (below(CONTAINER_ROOT, root) !== undefined) return below(root, path);
  return below(root, path) ?? below(CONTAINER_ROOT, path);
}

/**
 * The one spelling of a path: relative, without `.`, `..` or extra slashes, and `.` for the
 * workspace itself. A path that leaves the workspace still starts with `..` or `/`.
 */
export function normalisePath(path: string, workspaceRoot?: string): string {
  const normal = posix.normalize(path);
  const trimmed = normal.length > 1 && normal.endsWith('/') ? normal.slice(0, -1) : normal;
  return trimmed.startsWith('/') ? (belowWorkspace(workspaceRoot, trimmed) ?? trimmed) : trimmed;
}
