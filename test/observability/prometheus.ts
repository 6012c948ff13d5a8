import fs from 'node:fs';
import path from 'node:path';
import { freePort } from '#local-servers';
import { startProgram } from '#testing';

export async function startPrometheus(folder: string, urls: string[]) {
  const address = `127.0.0.1:${await freePort()}`;
  const targets = urls.map((url) => new URL(url).host);
  const config = {
    global: { scrape_interval: '1s' },
    scrape_configs: [{ job_name: 'any', static_configs: [{ targets }] }],
  };
  fs.writeFileSync(path.join(folder, 'prometheus.yml'), JSON.stringify(config));
  const { stop } = await startProgram(
    [
      'prometheus',
      '--config.file=prometheus.yml',
      '--storage.tsdb.path=tsdb',
      `--web.listen-address=${address}`,
    ],
    'Server is ready',
    { cwd: folder },
  );
  /** The series that have a number for a value. */
  async function query(expression: string) {
    const body = new URLSearchParams({ query: expression });
    const reply = await fetch(`http://${address}/api/v1/query`, { method: 'POST', body });
    const { data, error } = await reply.json();
    if (error) throw new Error(`${expression}: ${error}`);
    return data.result.filter(({ value }) => Number.isFinite(Number(value[1])));
  }
  return { query, stop };
}
