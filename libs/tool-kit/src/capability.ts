import type { Capability } from '#contracts';

const READING_NAME = /^(read|list|get|search)_|_(read|list|get|search|status|history|fetch)$/;

/** A guess from the name, for a tool that declares nothing. */
export function inferCapability(name: string): Capability {
  if (name.startsWith('mcp_') && name.includes('__')) return 'mcp-bridged';
  if (name === 'spawn') return 'async';
  return READING_NAME.test(name) ? 'read-only' : 'mutating';
}
