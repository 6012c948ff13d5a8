// Worker threads are outside jest's transform, so this entry teaches them to load TypeScript.
import { register } from 'node:module';

register('./typescript.hooks.mjs', import.meta.url);

export default (await import('../extraction.worker.ts')).default;
