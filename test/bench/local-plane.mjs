import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { connect } from '../../dist/libs/client/src/index.js';

const CLI = fileURLToPath(new URL('../../dist/apps/cli/src/main.js', import.meta.url));

/** Runs `toolplane up` in a folder of its own while `work` calls tools as one agent. */
export async function withLocalPlane(work) {
  const data = fs.mkdtempSync(path.join(os.tmpdir(), 'toolplane-bench-'));
  const [config, connection] = ['config.json', 'connection.json'].map((name) =>
    path.join(data, name),
  );
  const tenants = { bench: { agents: { agent: {} } } };
  fs.writeFileSync(config, JSON.stringify({ tools: { rate_limit_per_hour: 0 }, tenants }));
  const flags = ['--data', data, '--config', config, '--http-port', '0', '--nats-port', '0'];
  const child = spawn(process.execPath, [CLI, 'up', ...flags], {
    stdio: ['ignore', 'ignore', 'inherit'],
  });
  const exited = once(child, 'exit');
  try {
    while (!fs.existsSync(connection)) {
      if (child.exitCode !== null) throw new Error('toolplane up did not start.');
      await sleep(100);
    }
    const local = JSON.parse(fs.readFileSync(connection, 'utf8'));
    const client = await connect({ url: local.http_url, key: local.tenants.bench.api_key });
    await work(async (tool, args, user_id = 'user') => {
      const result = await client.call({ tool, args }, { agent_id: 'agent', user_id });
      if (result.is_error) throw new Error(result.for_llm);
      return result.structured;
    });
  } finally {
    child.kill();
    await exited;
    fs.rmSync(data, { recursive: true, force: true });
  }
}
