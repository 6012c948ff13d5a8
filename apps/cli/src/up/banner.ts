import { relative } from 'node:path';
import { connect } from '#client';
import type { ConfigCache } from '#config-cache';
import { type ConnectionFile, connectionPath, DATA_FOLDER } from '../support/connection-file.ts';
import { print } from '../support/output.ts';
import { signInLink } from '../support/sign-in-link.ts';

type Sample = 'call' | 'check';

const quoted = (word: string): string =>
  /^[\w./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;

function shortest(path: string): string {
  const nearby = relative('.', path);
  return nearby.startsWith('..') ? path : nearby || '.';
}

/** Says where Toolplane listens, and shows a line to paste for a call. */
export async function printBanner(
  folder: string,
  connection: ConnectionFile,
  config: ConfigCache,
  sample?: Sample,
): Promise<void> {
  const { sandbox } = await config.platform();
  const command = process.env.npm_lifecycle_event ? 'npx toolplane' : 'toolplane';
  const data = shortest(folder) === DATA_FOLDER ? [] : [`--data ${quoted(shortest(folder))}`];
  // Output that is not a terminal is likely to be kept, and no log may hold a key.
  const link = process.stdout.isTTY
    ? signInLink(connection.http_url, connection.master_key)
    : `${connection.http_url}/  (for a link that signs in: ${[command, 'console', ...data].join(' ')})`;
  print(`Toolplane is ready.

  Console  ${link}
  HTTP     ${connection.http_url}
  NATS     ${connection.nats_url}
  Keys     ${shortest(connectionPath(folder))}
  Sandbox  ${sandbox.backend ?? 'landlock'}
`);
  const [tenant, keys] = Object.entries(connection.tenants)[0] ?? [];
  const agent = tenant && Object.keys((await config.snapshot(tenant)).config.agents)[0];
  if (!tenant || !keys || !agent) return;
  if (sample) await printSample(sample, { ...connection, ...keys }, keys.api_key, agent);
  const flags = [
    ...data,
    tenant !== 'default' && `--tenant ${tenant}`,
    agent !== 'default' && `--agent ${quoted(agent)}`,
  ].filter(Boolean);
  print(`Try this in another terminal, and press Ctrl-C here to stop:

  ${[command, 'call write_file path=hello.txt content=Hello', ...flags].join(' ')}
`);
}

async function printSample(
  sample: Sample,
  connection: ConnectionFile,
  key: string,
  agent: string,
): Promise<void> {
  const { nats_url: servers, nats_user: user, nats_password: pass } = connection;
  const client = await connect({ key, nats: { servers, ...(user && { user, pass }) } });
  const request = [{ tool: 'datetime' }, { agent_id: agent, session_key: 'sample' }] as const;
  try {
    const answer =
      sample === 'call'
        ? (await client.call(...request)).for_llm
        : `The verdict is ${(await client.check(...request)).verdict}. Nothing ran or was recorded.`;
    print(`A sample ${sample} of datetime over NATS, as agent ${agent}:\n\n  ${answer}\n`);
  } finally {
    await client.close();
  }
}
