import type { Problem } from '#config';
import type { Proposal } from './check.ts';
import { RESERVED_NAMES } from './reserved-names.ts';

export function* checkNames({ snapshot: { config }, builtinTools }: Proposal): Generator<Problem> {
  for (const { name } of config.custom_tools) {
    const path = ['custom_tools', name, 'name'];
    if (RESERVED_NAMES.has(name)) {
      yield { path, message: 'is taken by a built-in tool. Choose another' };
    } else if (name.startsWith('mcp_')) {
      yield { path, message: 'starts with mcp_, which is kept for the tools of MCP servers' };
    } else if (builtinTools.some((tool) => tool.name === name)) {
      const message = `takes the place of the built-in ${name} in this tenant. Rename it to have both`;
      yield { path, message, warning: true };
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
