import { detectAll } from 'jschardet';

export interface Question {
  sample: Uint8Array;
  /** By the detector's own names. Left out, all that it knows. */
  candidates?: string[];
}

export type Guesses = ReturnType<typeof detectAll>;

export default ({ sample, candidates }: Question): Guesses =>
  detectAll(sample, { detectEncodings: candidates, minimumThreshold: 0 });
