import type { ServiceDefinition } from '#service';
import { ToolHost } from '#tool-kit';
import { SandboxInspector } from './running/sandbox-inspector.ts';
import { ExecModule } from './exec.module.ts';
import { LastingSandboxes } from './lasting/lasting-sandboxes.ts';

export { SandboxInspector } from './running/sandbox-inspector.ts';

export const secureCliExecService: ServiceDefinition = {
  name: 'secure-cli-exec',
  module: ExecModule,
  workers: [SandboxInspector, LastingSandboxes, ToolHost],
  diagnostician: SandboxInspector,
};
