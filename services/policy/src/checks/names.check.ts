import type { Problem } from '#config';
import type { Proposal } from './check.ts';

export function* checkNames({ snapshot: { config }, builtinTools }: Proposal): Generator<Problem> {
  const taken = new Set(builtinTools.flatMap(({ name, aliases = [] }) => [name, ...aliases]));
  for (const { name } of config.custom_tools) {
    const path = ['custom_tools', name, 'name'];
    if (taken.has(name)) yield { path, message: 'is taken by a built-in tool. Choose another' };
    else if (name.startsWith('mcp_')) {
      yield { path, message: 'starts with mcp_, which is kept for the tools of MCP servers' };
    }
  }

  const binaries = new Set<string>();
  for (const { binary_name } of config.secure_cli) {
    if (binaries.has(binary_name.toLowerCase())) {
      yield { path: ['secure_cli', binary_name], message: 'differs from another only in case' };
    }
    binaries.add(binary_name.toLowerCase());
  }
}
