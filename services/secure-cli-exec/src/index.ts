import type { ServiceDefinition } from '#service';
import { ToolHost } from '#tool-kit';
import { SandboxInspector } from './running/sandbox.inspector.ts';
import { SecureCliExecModule } from './secure-cli-exec.module.ts';

export { type SandboxFinding, SandboxInspector } from './running/sandbox.inspector.ts';

export const secureCliExecService: ServiceDefinition = {
  name: 'secure-cli-exec',
  module: SecureCliExecModule,
  workers: [SandboxInspector, ToolHost],
  diagnostician: SandboxInspector,
};
