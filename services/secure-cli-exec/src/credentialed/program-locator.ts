import { statSync } from 'node:fs';
import { delimiter, isAbsolute, join, resolve } from 'node:path';
import { isContainer, type SandboxConfig, type SecureCliConfig } from '#config';
import { Fault } from '#contracts';
import { isWithin, LOCAL_PATH, realPath } from '#sandbox';

/** A container has its own programs in these, and the host's would not fit its libraries. */
const IMAGE_FOLDERS = ['/usr', '/bin', '/sbin'];

export interface LocatedProgram {
  program: string;
  readPaths: string[];
}

function isExecutable(path: string): boolean {
  try {
    const status = statSync(path);
    return status.isFile() && (status.mode & 0o111) !== 0;
  } catch {
    return false;
  }
}

function candidatesFor({ binary_name, binary_path }: SecureCliConfig): string[] {
  if (binary_path) return [resolve(binary_path)];
  const folders = [...(process.env.PATH ?? '').split(delimiter), ...LOCAL_PATH];
  return folders.filter(isAbsolute).map((folder) => join(folder, binary_name));
}

/** Finds a CLI's program. The path that the agent wrote plays no part. */
export function locateProgram(
  cli: SecureCliConfig,
  backend: SandboxConfig['backend'],
  workspaceRoot: string,
): LocatedProgram {
  const { binary_name: name, binary_path: path } = cli;
  const inContainer = isContainer(backend);
  if (inContainer && !path) return { program: name, readPaths: [] };

  const candidates = candidatesFor(cli);
  const found = candidates.find(isExecutable);
  const program = found ?? candidates[0] ?? name;
  const writable = [workspaceRoot, realPath(workspaceRoot), ...(inContainer ? ['/workspace'] : [])];
  if ([program, realPath(program)].some((each) => writable.some((root) => isWithin(each, root)))) {
    const advice = 'Ask an operator to install it elsewhere.';
    throw new Fault('denied', `The program of ${name} lies where agents can write. ${advice}`);
  }
  if (inContainer) {
    const isInImage =
      backend === 'kubernetes' || !found || IMAGE_FOLDERS.some((folder) => isWithin(found, folder));
    return isInImage
      ? { program, readPaths: [] }
      : { program: realPath(found), readPaths: [found] };
  }
  if (found) return { program, readPaths: [found] };
  const advice = 'Ask an operator to install it, or to set its binary_path.';
  throw new Fault(
    'unavailable',
    `${name} is registered, but ${path ?? 'it'} is not installed. ${advice}`,
  );
}
