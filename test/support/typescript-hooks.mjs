import { readFile } from 'node:fs/promises';
import { transform } from '@swc/core';

export const resolve = (specifier, context, next) =>
  next(specifier, {
    ...context,
    conditions: specifier.startsWith('#') ? ['source', ...context.conditions] : context.conditions,
  });

export async function load(url, context, next) {
  if (!url.endsWith('.ts')) return next(url, context);
  const jsc = { target: 'es2023', parser: { syntax: 'typescript' } };
  const { code } = await transform(await readFile(new URL(url), 'utf8'), { jsc });
  return { format: 'module', source: code, shortCircuit: true };
}
