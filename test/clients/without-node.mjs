// Loads a module and its relative imports where only web APIs exist, and prints what it gives.
import { readFileSync } from 'node:fs';
import path from 'node:path';
import vm from 'node:vm';

const WEB = `AbortController AbortSignal Blob TextDecoder TextEncoder URL URLSearchParams
  btoa clearTimeout crypto fetch performance setTimeout`.split(/\s+/);
const context = vm.createContext(Object.fromEntries(WEB.map((name) => [name, globalThis[name]])));
const modules = new Map();

function load(identifier) {
  if (!modules.has(identifier)) {
    const source = readFileSync(identifier, 'utf8');
    modules.set(identifier, new vm.SourceTextModule(source, { context, identifier }));
  }
  return modules.get(identifier);
}

const entry = load(path.resolve(process.argv[2]));
await entry.link((specifier, { identifier }) => {
  if (!specifier.startsWith('.')) throw new Error(`${identifier} imports ${specifier}.`);
  return load(path.resolve(identifier, '..', specifier));
});
await entry.evaluate();
console.log(JSON.stringify(entry.namespace.default));
