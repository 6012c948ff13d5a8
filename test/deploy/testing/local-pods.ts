import fs from 'node:fs/promises';
import path from 'node:path';
import { ServiceSettings, startService } from '#service';
import { SERVICES as DEFINITIONS } from '../../../apps/cli/src/services.ts';
import type { Manifest, Manifests } from './chart.ts';
import type { Cleanup } from './programs.ts';

export async function writeFiles(folder: string, files: Record<string, string>) {
  await fs.mkdir(folder, { recursive: true });
  for (const [name, text] of Object.entries(files))
    await fs.writeFile(path.join(folder, name), text);
}

/** A pod's environment for a run in this process, with its Secrets' files moved into `folder`. */
export async function environmentOf(chart: Manifests, component: string, folder: string) {
  const { containers, volumes } = chart.pod(component).spec;
  const root = path.join(folder, component);
  for (const { name, mountPath } of containers[0].volumeMounts) {
    const volume = volumes.find((each: Manifest) => each.name === name);
    await writeFiles(path.join(root, mountPath), chart.filesOf(volume));
  }
  const variables = JSON.stringify(chart.environmentOf(containers[0]));
  return {
    ...JSON.parse(variables.replaceAll('/run/toolplane', `${root}/run/toolplane`)),
    PATH: process.env.PATH,
    TOOLPLANE_WORKSPACE_ROOT: path.join(folder, 'workspaces'),
    TOOLPLANE_HTTP_PORT: '0',
    TOOLPLANE_DRAIN_MS: '1000',
    TOOLPLANE_DRAIN_DELAY_MS: '0',
  } as Record<string, string>;
}

export async function serve(name: string, env: Record<string, string>, cleanup: Cleanup) {
  const definition = await DEFINITIONS[name as keyof typeof DEFINITIONS]();
  const service = await startService(definition, new ServiceSettings(env), { patienceMs: 60_000 });
  cleanup.add(() => service.stop());
  return service;
}
