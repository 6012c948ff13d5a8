import { z } from 'zod';
import { domains, variableName } from './common.schema.ts';

const required = z.strictObject({
  backend: z.enum(['landlock', 'docker', 'kubernetes', 'host']),
  network_enabled: z.boolean().describe('Opens every public host.'),
  allowed_domains: domains.describe('Hosts that commands may reach, each with an optional :port.'),
  read_paths: z.array(z.string().startsWith('/', 'must be an absolute path')),
  workspace_access: z.enum(['rw', 'ro', 'none']),
  memory_mb: z.int().min(6),
  max_processes: z.int().min(1),
  max_output_bytes: z.int().min(1_024),
  env: z.record(variableName, z.string()).describe('Plain values. Not for secrets.'),
  image: z.string().min(1),
  scope: z
    .enum(['session', 'agent', 'shared'])
    .describe('Containers only. With session, each has a container of its own.'),
  cpus: z.number().positive().describe('Outside a container it binds only where it is written.'),
  timeout_sec: z
    .int()
    .min(1)
    .max(3_600)
    .describe('Containers only; see settings.exec for the rest.'),
  read_only_root: z.boolean(),
  tmpfs_size_mb: z.int().min(0),
  user: z.string(),
  runtime_class: z
    .string()
    .regex(/^([a-z0-9][a-z0-9.-]*)?$/, 'must be the name of a RuntimeClass')
    .describe('Kubernetes only, such as gvisor or kata.'),
  setup_command: z.string().describe('Runs once in each new container.'),
  idle_hours: z
    .number()
    .positive()
    .describe('A sandbox ends when no call has used it for so long.'),
  max_age_days: z.number().positive(),
  prune_interval_min: z.number().positive().describe('No longer read: a sandbox ends on time.'),
});
export type SandboxConfig = z.output<typeof required>;

export const isContainer = (backend: SandboxConfig['backend']): boolean =>
  backend === 'docker' || backend === 'kubernetes';

/** One level. Platform, tenant and agent merge per key. */
export const sandbox = required.partial();

export const SANDBOX_DEFAULTS: SandboxConfig = {
  backend: 'landlock',
  network_enabled: false,
  allowed_domains: [],
  read_paths: [],
  workspace_access: 'rw',
  memory_mb: 512,
  max_processes: 256,
  max_output_bytes: 1024 * 1024,
  env: {},
  image: 'toolplane-sandbox',
  scope: 'agent',
  cpus: 1,
  timeout_sec: 300,
  read_only_root: true,
  tmpfs_size_mb: 0,
  user: '',
  runtime_class: '',
  setup_command: '',
  idle_hours: 24,
  max_age_days: 7,
  prune_interval_min: 5,
};
