import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { PACKAGE_ROOT, parseExactJson, stringifyJson } from '#contracts';
import { PYTHON } from '#testing';

const PYTHON_DRIVER = [PYTHON.langchain, 'clients/python/tests/driver.py'];

/**
 * A driver is a small program around one client. It takes `{id, method, client, params}` as JSON
 * lines, works on all of them at once, and writes `{id, event, data}` for each callback and then
 * `{id, result}` or `{id, error}`. typescript-driver.mjs shows the methods.
 */
export const DRIVERS: Record<string, { command: string[]; env?: Record<string, string> }> = {
  TypeScript: { command: [process.execPath, 'test/clients/typescript-driver.mjs'] },
  'Python, sync': { command: [...PYTHON_DRIVER, 'sync'], env: PYTHON.env },
  'Python, async': { command: [...PYTHON_DRIVER, 'async'], env: PYTHON.env },
};

/** A request under way. It rejects with an error that has the client's `code`. */
export interface Asking extends Promise<any> {
  id: number;
  /** What the callback of that name has been given so far. */
  heard(event: string): any[];
  abort(): Promise<unknown>;
}

export type Driver = ReturnType<typeof startDriver>;

export function startDriver(name: string) {
  const { command, env } = DRIVERS[name]!;
  const child = spawn(command[0]!, command.slice(1), {
    cwd: PACKAGE_ROOT,
    env: { ...process.env, ...env },
    stdio: ['pipe', 'pipe', 'inherit'],
  });
  const listeners: ((line: any) => void)[] = [];
  let ending: string | undefined;
  const ended = once(child, 'close')
    .then(([status]) => `status ${status}`, String)
    .then((cause) => {
      ending = `The driver for ${name} ended: ${cause}`;
      for (const listener of listeners) listener({ error: { message: ending } });
    });
  child.stdin.on('error', () => undefined);
  createInterface(child.stdout).on('line', (text) => {
    const line: any = parseExactJson(text);
    listeners[line.id]!(line);
  });

  function ask(method: string, params: object, client?: number): Asking {
    const id = listeners.length;
    const events: any[] = [];
    const answer = new Promise((resolve, reject) => {
      listeners.push((line) => {
        if (line.event) events.push(line);
        else if (line.error) reject(Object.assign(new Error(line.error.message), line.error));
        else resolve(line.result);
      });
      if (ending) reject(new Error(ending));
    });
    // A scenario awaits it only after it has done something else.
    answer.catch(() => undefined);
    child.stdin.write(`${stringifyJson({ id, method, client, params })}\n`);
    return Object.assign(answer, {
      id,
      heard: (name: string) => events.filter(({ event }) => event === name).map(({ data }) => data),
      abort: () => ask('abort', { id }),
    });
  }
  return { ask, stop: () => (child.kill('SIGKILL'), ended) };
}
