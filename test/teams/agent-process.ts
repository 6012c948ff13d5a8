import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { CLI, type Plane } from '#testing';

/** Starts `toolplane agent` from the last build. */
export function spawnAgent(plane: Plane, key: string, baseUrl: string, words: string[]) {
  const env = {
    TOOLPLANE_URL: plane.gateway.httpUrl,
    TOOLPLANE_KEY: key,
    OPENAI_API_KEY: 'model-key',
  };
  const model = ['--base-url', baseUrl, '--model', 'scripted'];
  const child = spawn(process.execPath, [CLI, 'agent', ...model, ...words], { env });
  const exited = once(child, 'close').then(([status]) => status);
  const agent = {
    stdout: '',
    stderr: '',
    exited,
    type: (line: string) => child.stdin.write(`${line}\n`),
    endInput: () => child.stdin.end(),
    kill: (signal: NodeJS.Signals = 'SIGKILL') => (child.kill(signal), exited),
  };
  child.stdout.on('data', (text) => (agent.stdout += text));
  child.stderr.on('data', (text) => (agent.stderr += text));
  return agent;
}
