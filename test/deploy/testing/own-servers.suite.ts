import fs from 'node:fs/promises';
import os from 'node:os';
import path from 'node:path';
import { afterAll, beforeAll, describe, expect, it } from '@jest/globals';
import { Bus } from '#bus';
import { ServiceSettings } from '#service';
import { CLI, eventually, onDatabase, startServers } from '#testing';
import { type Manifests, render, secretOf } from './chart.ts';
import { makeCertificate, makeOperator } from './credentials.ts';
import { environmentOf, initialise, writeFiles } from './local-pods.ts';
import { Cleanup, freePorts, run, startDaemon } from './programs.ts';

type Certificate = Awaited<ReturnType<typeof makeCertificate>>;

/** A Postgres that takes the role only over TLS, with a password and a client certificate. */
async function startStrictPostgres({ data }: Certificate, cleanup: Cleanup) {
  const servers = await startServers();
  cleanup.add(() => servers.stop());
  await onDatabase(servers.superuserUrl, 'ALTER ROLE toolplane CREATEROLE');
  const files = await fs.readdir(servers.folder, { recursive: true });
  const pidFile = path.join(
    servers.folder,
    files.find((file) => file.endsWith('postmaster.pid'))!,
  );
  const folder = path.dirname(pidFile);
  const { uid, gid } = await fs.stat(folder);
  const rule = 'hostssl all all all scram-sha-256 clientcert=verify-ca';
  const settings =
    "ssl = on\nssl_cert_file = 'tls.crt'\nssl_key_file = 'tls.key'\nssl_ca_file = 'ca.crt'";
  await writeFiles(folder, { ...data, 'pg_hba.conf': rule, 'postgresql.auto.conf': settings });
  await fs.chown(path.join(folder, 'tls.key'), uid, gid);
  await fs.chmod(path.join(folder, 'tls.key'), 0o600);
  process.kill(Number.parseInt(await fs.readFile(pidFile, 'utf8')), 'SIGHUP');
  return new URL(servers.databaseUrl);
}

export function describeOwnServers() {
  describe('servers of your own, with TLS and credentials files', () => {
    const cleanup = new Cleanup();
    let folder: string;
    let chart: Manifests;

    beforeAll(async () => {
      folder = await fs.mkdtemp(path.join(os.tmpdir(), 'toolplane-tls-'));
      cleanup.add(() => fs.rm(folder, { recursive: true, force: true }));
      const certificate = await makeCertificate(path.join(folder, 'ours'));
      const database = await startStrictPostgres(certificate, cleanup);
      const operator = makeOperator();
      const [port] = await freePorts(1);
      const { cert, key } = certificate;
      const settings = {
        listen: `127.0.0.1:${port}`,
        jetstream: { store_dir: folder },
        tls: { cert_file: cert, key_file: key, ca_file: cert, verify: true },
        ...operator.settings,
      };
      await writeFiles(folder, { 'nats.conf': JSON.stringify(settings, undefined, 2) });
      const nats = startDaemon('nats-server', ['--config', path.join(folder, 'nats.conf')]);
      cleanup.add(() => nats.stop());
      await nats.prints('Server is ready');

      const tls = { existingSecret: 'tls', clientCertificate: true };
      chart = await render({
        networkPolicy: { enabled: false },
        nats: { url: `tls://localhost:${port}`, credentialsSecret: 'logins', tls },
        postgres: {
          host: 'localhost',
          port: Number(database.port),
          passwordSecret: { name: 'db' },
          tls,
        },
      });
      chart.all.push(
        secretOf('tls', certificate.data),
        secretOf('db', { password: database.password }),
        secretOf('logins', { 'policy.creds': operator.credentialsFile() }),
      );
    });
    afterAll(() => cleanup.run());

    it('migrate before an install, with nothing that the install makes', async () => {
      const { metadata, spec } = chart.get('Job', 'toolplane-migrate');
      expect(metadata.annotations['helm.sh/hook']).toBe('pre-install,pre-upgrade');
      expect(JSON.stringify(spec)).not.toContain('toolplane-secrets');
      const env = await environmentOf(chart, 'migrate', folder);
      const { args } = spec.template.spec.containers[0];
      const { stdout } = await eventually(() => run(process.execPath, [CLI, ...args], { env }));
      expect(stdout).toMatch(/^policy: (?!up to date)/m);
    });

    it('serve a service', async () => {
      await initialise(chart, 'policy', folder);
      const env = await environmentOf(chart, 'policy', folder);
      const policy = startDaemon(process.execPath, [CLI, 'serve', 'policy'], env);
      cleanup.add(() => policy.stop());
      await policy.prints('"Ready"');
      const url = /"http_url":"([^"]+)"/.exec(policy.output())![1];
      expect(await (await fetch(`${url}/readyz`)).text()).toBe('ok\n');
    });

    it('are refused when another authority is trusted', async () => {
      const env = await environmentOf(chart, 'policy', folder);
      const { data } = await makeCertificate(path.join(folder, 'theirs'));
      for (const server of ['nats', 'postgres']) {
        await writeFiles(path.join(folder, 'policy/run/toolplane', server), {
          'ca.crt': data['ca.crt'],
        });
      }
      await expect(Bus.connect('policy', new ServiceSettings(env).nats)).rejects.toThrow(
        /certificate/,
      );
      await expect(run(process.execPath, [CLI, 'migrate'], { env })).rejects.toThrow(/certificate/);
    });
  });
}
