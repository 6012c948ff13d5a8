import type { Generator } from '../generated-file.ts';

/** The voice is in the attempt's settings, since each provider has its own. */
export type Speaker = Generator<{ text: string }>;
