import type { ServiceDefinition } from '#service';
import { ToolHost } from '#tool-kit';
import { SandboxInspector } from './running/sandbox-inspector.ts';
import { ExecModule } from './exec.module.ts';
import { LastingSandboxes } from './lasting/lasting-sandboxes.ts';

export { SandboxInspector } from './running/sandbox-inspector.ts';

export const secureCliExecService: ServiceDefinition = {
  name: 'secure-cli-exec',
  module: ExecModule,
  // They stop last first, so the host can send on what the sandboxes' processes used.
  workers: [SandboxInspector, ToolHost, LastingSandboxes],
  diagnostician: SandboxInspector,
};
