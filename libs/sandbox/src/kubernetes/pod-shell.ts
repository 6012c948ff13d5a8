import { Fault } from '#contracts';
import type { ProcessSpec } from '../containers/container.ts';
import type { PodConnection } from './pod-connection.ts';
import type { PodNamespace } from './pod-namespace.ts';

/**
 * The API takes no variables, and logs its arguments. So this shell starts with neither, and reads
 * them as a script. It runs that only on a further line, so until then a lost connection ran nothing.
 */
const RECEIVE = `
[ ! -t 0 ] || { tp_modes=$(stty -g); stty raw -echo; }
echo; read -r tp_size && tp_script=$(head -c "$tp_size") && echo && read -r tp_size || exit
[ ! -t 0 ] || stty "$tp_modes"
eval "$tp_script"`;

const quote = (word: string): string => `'${word.replaceAll("'", "'\\''")}'`;

export function scriptFor({ argv, environment = {} }: ProcessSpec): Buffer {
  const exports = Object.entries(environment).map((pair) => `export ${quote(pair.join('='))}`);
  const script = [...exports, `exec ${argv.map(quote).join(' ')}`].join('\n');
  if (!script.includes('\0')) return Buffer.from(script);
  throw new Fault('invalid_arguments', 'A command cannot hold a NUL character. Remove it.');
}

async function afterAnswer(connection: PodConnection): Promise<PodConnection> {
  await connection.line().catch((error: unknown) => {
    connection.disconnect();
    throw error;
  });
  return connection;
}

/** A shell in the pod that waits to be told what to become. */
export async function openShell(
  namespace: PodNamespace,
  pod: string,
  terminal = false,
): Promise<PodConnection> {
  const streams = { stdin: 'true', stdout: 'true', [terminal ? 'tty' : 'stderr']: 'true' };
  const query = new URLSearchParams(streams);
  for (const word of ['/bin/sh', '-c', RECEIVE]) query.append('command', word);
  return afterAnswer(await namespace.open(pod, 'exec', query));
}

/** If this throws, the script has not run. */
export async function become(shell: PodConnection, script: Buffer): Promise<PodConnection> {
  shell.stdin.write(Buffer.concat([Buffer.from(`${script.length}\n`), script]));
  await afterAnswer(shell);
  shell.stdin.write('\n');
  return shell;
}
