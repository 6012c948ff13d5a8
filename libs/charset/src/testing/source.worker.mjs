// Stands for detector.worker.ts where the source is run, since a thread cannot load TypeScript.
import { detectAll } from 'jschardet';

export default ({ sample, candidates }) =>
  detectAll(sample, { detectEncodings: candidates, minimumThreshold: 0 });
