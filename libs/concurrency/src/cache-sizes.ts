import { totalmem } from 'node:os';

const MIB = 2 ** 20;
const USUAL_MEMORY_BYTES = 1024 * MIB;

/** Each cache's MiB for every GiB of its process's memory, and the services that hold it. */
export const CACHES = {
  keywordIndexes: { mib: 224, in: ['tool-gateway'] },
  vectors: { mib: 96, in: ['tool-gateway'] },
  wordStems: { mib: 16, in: ['tool-gateway'] },
  bridgedTools: { mib: 48, in: ['tool-gateway'] },
  fileStates: { mib: 32, in: ['tool-gateway'] },
  runIdentities: { mib: 8, in: ['tool-gateway'] },
  tokens: { mib: 16, in: ['tool-gateway'] },
  searches: { mib: 16, in: ['media-workers'] },
  snapshots: { mib: 40, in: 'all' },
  secrets: { mib: 16, in: 'all' },
  argumentPatterns: { mib: 8, in: 'all' },
} as const;

/** The container's limit. Node gives a huge number, or none, where there is no limit. */
function memoryBytes(): number {
  const limit = process.constrainedMemory();
  return limit > 0 && limit < totalmem() ? limit : USUAL_MEMORY_BYTES;
}

export const cacheBytes = (name: keyof typeof CACHES, memory = memoryBytes()): number =>
  Math.floor((CACHES[name].mib * memory) / 1024);
