import fs from 'node:fs/promises';
import path from 'node:path';
import { ServiceSettings, startService } from '#service';
import { CLI } from '#testing';
import { SERVICES as DEFINITIONS } from '../../../apps/cli/src/services.ts';
import type { Manifest, Manifests } from './chart.ts';
import { type Cleanup, run } from './programs.ts';

export async function writeFiles(folder: string, files: Record<string, string>) {
  await fs.mkdir(folder, { recursive: true });
  for (const [name, text] of Object.entries(files))
    await fs.writeFile(path.join(folder, name), text);
}

/** A container's environment for a run on this machine, with its files moved into `folder`. */
export async function environmentOf(
  chart: Manifests,
  component: string,
  folder: string,
  container: Manifest = chart.pod(component).spec.containers[0],
) {
  const { volumes } = chart.pod(component).spec;
  const root = path.join(folder, component);
  for (const { name, mountPath } of container.volumeMounts) {
    const volume = volumes.find((each: Manifest) => each.name === name);
    await writeFiles(path.join(root, mountPath), chart.filesOf(volume));
  }
  const variables = JSON.stringify(chart.environmentOf(container));
  return {
    ...JSON.parse(variables.replaceAll('/run/toolplane', `${root}/run/toolplane`)),
    PATH: process.env.PATH,
    TOOLPLANE_WORKSPACE_ROOT: path.join(folder, 'workspaces'),
    TOOLPLANE_HTTP_PORT: '0',
    TOOLPLANE_DRAIN_MS: '1000',
    TOOLPLANE_DRAIN_DELAY_MS: '0',
  } as Record<string, string>;
}

/** Runs what comes before a pod's service. */
export async function initialise(chart: Manifests, component: string, folder: string, more = {}) {
  for (const container of chart.pod(component).spec.initContainers ?? []) {
    const env = { ...(await environmentOf(chart, component, folder, container)), ...more };
    const files = path.join(folder, component, 'run/toolplane');
    const words = container.args.map((word: string) => word.replace('/run/toolplane', files));
    await run(process.execPath, [CLI, ...words], { env });
  }
}

export async function serve(name: string, env: Record<string, string>, cleanup: Cleanup) {
  const definition = await DEFINITIONS[name as keyof typeof DEFINITIONS]();
  const service = await startService(definition, new ServiceSettings(env), { patienceMs: 60_000 });
  cleanup.add(() => service.stop());
  return service;
}
