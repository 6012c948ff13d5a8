// Threads are outside jest's transform, so this entry teaches them to load TypeScript.
import { register } from 'node:module';

register('../../../../test/support/typescript-hooks.mjs', import.meta.url);

await import('../script.worker.ts');
