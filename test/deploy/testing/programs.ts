import { execFile, spawn } from 'node:child_process';
import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { PACKAGE_ROOT } from '#contracts';
import { eventually } from '#testing';

export const TOOLS = process.env.TOOLPLANE_DEPLOY_TOOLS_DIR ?? '/opt/toolplane-deploy';
export const PGVECTOR = process.env.TOOLPLANE_PGVECTOR_DIR ?? '/opt/toolplane-pgvector';

const OUTPUT_BYTES_MAX = 64 * 2 ** 20;
export const PATH = [
  `${TOOLS}/kubernetes/bin`,
  `${TOOLS}/cluster/bin`,
  process.env.PATH,
  '/usr/sbin',
].join(':');

export interface RunOptions {
  env?: Record<string, string>;
  input?: string;
}

/** Runs a program in the project's root. A failure throws with all that it printed. */
export function run(program: string, words: string[], { env, input }: RunOptions = {}) {
  const options = { cwd: PACKAGE_ROOT, env: { PATH, ...env }, maxBuffer: OUTPUT_BYTES_MAX };
  return new Promise<{ stdout: string; stderr: string }>((resolve, reject) => {
    const child = execFile(program, words, options, (error, stdout, stderr) => {
      if (error) reject(new Error(`${error.message}\n${stdout.slice(-4_000)}`));
      else resolve({ stdout, stderr });
    });
    child.stdin!.on('error', () => undefined).end(input);
  });
}

export function startDaemon(program: string, words: string[], env = {}) {
  const child = spawn(program, words, { env: { PATH, ...env } });
  const closed = once(child, 'close');
  let output = '';
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (text) => (output += text));
  return {
    output: () => output,
    prints: (text: string) =>
      eventually(() => {
        if (!output.includes(text)) throw new Error(`${program} printed only:\n${output}`);
      }),
    async stop() {
      child.kill('SIGKILL');
      await closed;
    },
  };
}

/** Below those that Linux hands out, so no other test is given one while its server is down. */
const QUIET_PORTS = [20_000, 32_768] as const;

export async function freePorts(count: number) {
  const ports = new Set<number>();
  while (ports.size < count) {
    await eventually(async () => {
      const port = randomInt(...QUIET_PORTS);
      const server = createServer().listen(port, '127.0.0.1');
      await once(server, 'listening');
      await once(server.close(), 'close');
      ports.add(port);
    });
  }
  return [...ports];
}

/** Undoes set-up in reverse, however far it got. */
export class Cleanup {
  private readonly steps: (() => unknown)[] = [];

  add(step: () => unknown) {
    this.steps.push(step);
  }

  async run() {
    for (const step of this.steps.splice(0).reverse()) await step();
  }
}

export const SERVICES = [
  'tool-gateway',
  'policy',
  'secure-cli-exec',
  'mcp-manager',
  'media-workers',
  'subagent-supervisor',
  'team-board',
];
