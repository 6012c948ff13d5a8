export { HostSandbox } from './host/host.sandbox.ts';
export { LandlockSandbox } from './landlock/landlock.sandbox.ts';
export { sweepScratch } from './launcher/scratch.ts';
export type { CapturedOutput } from './output.capture.ts';
export type { Concealment } from './read-paths.ts';
export type { CommandOutcome, Mount, Sandbox, SandboxCommand } from './sandbox.ts';
