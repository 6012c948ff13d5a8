import type { ScriptError, ScriptLimits } from './script.types.ts';

export const MEMORY_MB_MAX = 64;

export const outOfMemory: ScriptError = {
  code: 'too_large',
  message: `It passed its limit of ${MEMORY_MB_MAX} MiB of memory.`,
};

export const outOfComputingTime = ({ cpuMs }: ScriptLimits): ScriptError => ({
  code: 'timeout',
  message: `It passed its limit of ${cpuMs / 1000} s of CPU time.`,
});
