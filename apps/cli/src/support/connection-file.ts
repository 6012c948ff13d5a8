import { readFile, rm } from 'node:fs/promises';
import { join } from 'node:path';

export const DATA_FOLDER = '.toolplane';

interface TenantConnection {
  api_key: string;
  admin_key: string;
  /** Of the tenant's own account. A server given with `--nats-url` keeps its own logins. */
  nats_user?: string;
  nats_password?: string;
}

/** How to reach a running `toolplane up`. The file exists only while it takes calls. */
export interface ConnectionFile {
  nats_url: string;
  /** The operator's login, which hears every tenant's events and hooks. */
  nats_user: string;
  nats_password: string;
  http_url: string;
  master_key: string;
  workspace_root: string;
  tenants: Record<string, TenantConnection>;
}

export const connectionPath = (folder: string): string => join(folder, 'connection.json');

export const removeConnection = (folder: string): Promise<void> =>
  rm(connectionPath(folder), { force: true });

export async function readConnection(folder: string): Promise<ConnectionFile> {
  const text = await readFile(connectionPath(folder), 'utf8').catch(
    (error: NodeJS.ErrnoException) => {
      if (error.code !== 'ENOENT') throw error;
      throw new Error(
        `Toolplane is not running in ${folder}. Start it with "toolplane up", name its folder ` +
          'with --data, or set TOOLPLANE_URL and TOOLPLANE_KEY.',
      );
    },
  );
  return JSON.parse(text) as ConnectionFile;
}
