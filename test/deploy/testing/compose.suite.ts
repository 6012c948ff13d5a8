import { existsSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { afterAll, beforeAll, describe, expect, it } from '@jest/globals';
import { connect, headers } from 'nats';
import { eventually } from '#testing';
import type { Manifest } from './chart.ts';
import { type ComposeStack, composeStack } from './compose-stack.ts';
import { BUILD_MS_MAX, type Docker, type Images } from './images.ts';
import { Cleanup, run, SERVICES } from './programs.ts';

const WAIT_MS_MAX = 300_000;

export function describeCompose(images: () => Promise<Images>) {
  const cleanup = new Cleanup();
  let docker: Docker;
  let stack: ComposeStack;

  const toolplane = (...words: string[]) =>
    stack.inside('tool-gateway', 'toolplane', ...words, '--tenant=default', '--json');
  const call = async (tool: string, args = {}) =>
    JSON.parse(await toolplane('call', tool, JSON.stringify(args)));
  const secretsOf = (service: string) => stack.inside(service, 'cat', '/run/toolplane/env');
  const inImage = (image: string, script: string) =>
    docker('run', '--rm', '--network=none', '--read-only', '--entrypoint=sh', image, '-ec', script);

  describe('the image under Compose', () => {
    beforeAll(async () => {
      const built = await images();
      docker = built.docker;
      stack = await composeStack(built, cleanup);
      cleanup.add(() => stack.compose('kill'));
      await stack.up('prometheus', 'exec-metrics');
      await stack.up();
    }, BUILD_MS_MAX);
    afterAll(() => cleanup.run());

    it('runs seven healthy containers, none as root and none writable', async () => {
      const ids = (await stack.compose('ps', '--quiet', ...SERVICES)).split('\n');
      const format = '{{.State.Health.Status}} {{.Config.User}} {{.HostConfig.ReadonlyRootfs}}';
      const states = await docker('inspect', `--format=${format}`, ...ids);
      expect(states.split('\n')).toEqual(SERVICES.map(() => 'healthy 1000:1000 true'));
    });

    it('runs a command in Landlock, on the volume that the gateway writes to', async () => {
      await call('write_file', { path: 'note.txt', content: 'shared' });
      const script = 'cat note.txt; git --version; node --version; cat /run/toolplane/env';
      await call('write_file', { path: 'look.sh', content: `${script}; true` });
      const { for_llm } = await call('exec', { command: 'sh look.sh' });
      expect(for_llm).toMatch(/sharedgit version .*\nv24\./);
      expect(for_llm).toContain('/run/toolplane/env: Permission denied');
    });

    it("keeps Prometheus off the commands' network", async () => {
      const config = await run('docker-compose', ['--profile=*', 'config', '--format=json']);
      const { services } = JSON.parse(config.stdout);
      const beside = Object.keys(services).filter(
        (name) => 'exec' in (services[name].networks ?? {}),
      );
      expect(beside).toEqual(['exec-metrics', 'nats', 'otel-collector', 'secure-cli-exec']);
      expect(services['exec-metrics'].command).toContain('--web.listen-address=127.0.0.1:9090');
    });

    it("takes a call over NATS with the tenant's own login", async () => {
      const login = await stack.inside('nats', 'cat', '/run/toolplane/tenants');
      const [user, pass] = login.split('=');
      const { key } = JSON.parse(await toolplane('keys', 'create', 'loop'));
      const nats = await connect({ servers: stack.natsUrl, user, pass });
      const head = headers();
      head.set('Authorization', `Bearer ${key}`);
      const context = { agent_id: 'default', user_id: 'u1', session_key: 'main' };
      const body = JSON.stringify({ tool: 'cron', args: { action: 'list' }, context });
      const reply = await nats
        .request('toolplane.v1.tools.call', body, { headers: head, timeout: 60_000 })
        .finally(() => nats.close());
      expect(reply.json()).toMatchObject({ state: 'finished', is_error: false });
    });

    it('serves the console', async () => {
      const response = await fetch(stack.httpUrl);
      expect(response.status).toBe(200);
      expect(await response.text()).toContain('<script');
    });

    it('has every file that the observability profile mounts', async () => {
      const config = await stack.compose('--profile=observability', 'config', '--format=json');
      const files = Object.values<Manifest>(JSON.parse(config).services)
        .flatMap(({ volumes = [] }) => volumes)
        .filter(({ type }) => type === 'bind')
        .map(({ source }) => source);
      expect(files).toContainEqual(expect.stringContaining('grafana/dashboards'));
      expect(files.filter((file) => !existsSync(file))).toEqual([]);
    });

    it('gives each container only its own secrets', async () => {
      const secrets = await Promise.all(SERVICES.map(secretsOf));
      const holders = (name: string) => SERVICES.filter((_, at) => secrets[at]!.includes(name));
      expect(holders('TOOLPLANE_ENCRYPTION_KEYS')).toEqual(['policy']);
      expect(holders('TOOLPLANE_MASTER_KEYS')).toEqual(['tool-gateway']);
      expect(holders('PGPASSWORD')).toEqual(SERVICES.filter((name) => name !== 'secure-cli-exec'));
      const logins = secrets.flatMap((text) => text.match(/^PG(USER|PASSWORD)=.*/gm) ?? []);
      expect(new Set(logins).size).toBe(2 * (SERVICES.length - 1));
      expect(logins).not.toContain('PGUSER=toolplane');
    });

    it('lets a tenant that is a moment old log in to NATS with its key', async () => {
      const [, master] = /TOOLPLANE_KEY=(.*)/.exec(await secretsOf('tool-gateway'))!;
      await fetch(`${stack.httpUrl}/v1/admin/tenants/newcomer`, {
        method: 'PUT',
        headers: { authorization: `Bearer ${master}`, 'content-type': 'application/json' },
        body: '{}',
      });
      const words = ['keys', 'create', 'loop', '--tenant=newcomer', '--json'];
      const { key } = JSON.parse(await stack.inside('tool-gateway', 'toolplane', ...words));
      const nats = await connect({ servers: stack.natsUrl, token: key });
      await expect(nats.flush().finally(() => nats.close())).resolves.toBeUndefined();
    });

    it('makes no NATS account for a tenant whose name is a wildcard', async () => {
      const config = path.join((await images()).folder, 'wildcard.yaml');
      writeFileSync(config, "tenants: { '*': {} }");
      const mount = `--volume=${config}:/app/compose/toolplane.yaml`;
      await expect(stack.compose('run', '--rm', mount, 'setup')).rejects.toThrow('must be named');
    });

    it(
      "gets secure-cli-exec's metrics to Prometheus, with every other service's",
      async () => {
        const query = encodeURIComponent('count(up{job="toolplane"} == 1)');
        await eventually(async () => {
          const response = await fetch(`${stack.prometheusUrl}/api/v1/query?query=${query}`);
          const { data }: Manifest = await response.json();
          expect(data.result[0].value[1]).toBe(String(SERVICES.length));
        }, WAIT_MS_MAX);
      },
      2 * WAIT_MS_MAX,
    );

    it("lets the gateway's container reach Prometheus, and not the commands'", async () => {
      const addressesOf = async (service: string) => {
        const format = '--format={{range .NetworkSettings.Networks}}{{.IPAddress}} {{end}}';
        const id = await stack.compose('ps', '--quiet', service);
        return (await docker('inspect', format, id)).split(' ');
      };
      const ask = (from: string, host: string, seconds: number) =>
        stack.inside(from, 'curl', '-fsS', `-m${seconds}`, `http://${host}:9090/-/ready`);
      const [prometheus] = await addressesOf('prometheus');
      expect(await ask('tool-gateway', prometheus!, 60)).toContain('Ready');
      const hosts = [prometheus!, ...(await addressesOf('exec-metrics'))];
      await Promise.all(
        hosts.map((host) =>
          expect(ask('secure-cli-exec', host, 2)).rejects.toThrow(/curl: \((7|28)\)/),
        ),
      );
    });

    it('reaps a process whose parent has gone', async () => {
      const pid = await stack.inside('policy', 'sh', '-c', 'sleep 0.2 >/dev/null & echo $!');
      await eventually(() => stack.inside('policy', 'test', '!', '-e', `/proc/${pid}`));
      expect(await stack.inside('policy', 'cat', '/proc/1/comm')).toBe('tini');
    });

    it('has document parsers in the full image alone, and a sandbox without Toolplane', async () => {
      expect(await inImage('full', 'id -u; pdftotext -v; echo "# a" | pandoc')).toMatch(
        /^1000\n<h1/,
      );
      expect(await inImage('runtime', 'command -v pandoc gcc || ls /app')).toMatch(/^LICENSE/);
      const tools = 'git --version; python3 --version; test ! -e /app; id -u';
      expect(await inImage('sandbox', tools)).toMatch(/^git .*\nPython .*\n1000$/);
    });

    it.each(['runtime', 'sandbox'])('gives commands the everyday programs in %s', async (image) => {
      const each =
        'for name in python3 curl jq rg; do $name --version >/dev/null && echo $name; done';
      expect(await inImage(image, each)).toBe('python3\ncurl\njq\nrg');
    });

    it(
      'stops cleanly, keeps its secrets and data, and makes new secrets once wiped',
      async () => {
        const before = await secretsOf('policy');
        await call('write_file', { path: 'kept.txt', content: 'still here' });
        await stack.compose('down', 'prometheus', 'exec-metrics');
        await stack.compose('stop');
        const codes = await stack.compose('ps', '--all', '--format={{.ExitCode}}', ...SERVICES);
        expect(codes.split('\n')).toEqual(SERVICES.map(() => '0'));
        await stack.up();
        expect(await secretsOf('policy')).toBe(before);
        expect((await call('read_file', { path: 'kept.txt' })).for_llm).toContain('still here');

        await stack.compose('down', '--volumes', '--timeout=1');
        const remake = 'node /app/compose/setup.mjs && cat /secrets/policy/env';
        const after = await stack.compose('run', '--rm', '--entrypoint=sh', 'setup', '-c', remake);
        const values = (text: string) => text.match(/[0-9a-f]{64}/g)!;
        expect(values(after)).toHaveLength(3);
        expect(values(after).filter((value) => before.includes(value))).toEqual([]);
      },
      3 * WAIT_MS_MAX,
    );
  });
}
