import type { Scope } from './scope.ts';

/** The circumstances in which a piece of a script runs. */
export interface Frame {
  scope: Scope;
  /** What a pipe or a here-document feeds it. */
  stdin: string | undefined;
  /** Whether its input is redirected, be it from a file that is not known. */
  isRedirected?: boolean;
  /** How many wrappers lie around it. */
  depth: number;
  site: string;
  /** The functions that are being called, outermost first. */
  calls: readonly string[];
  /** Whether it runs beside its caller, in a pipeline or in the background. */
  isConcurrent: boolean;
}

export const inBranch = (frame: Frame): Frame => ({ ...frame, scope: frame.scope.branch() });
