import { afterAll, beforeAll, expect, it } from '@jest/globals';
import { serviceLogin } from '#event-store';
import { policyService } from '#services/policy';
import { gatewayService } from '#services/tool-gateway';
import { onDatabase, type Plane, startPlane } from '#testing';

let plane: Plane;

beforeAll(async () => {
  plane = await startPlane({ config: { tenants: { acme: { agents: { coder: {} } } } } });
});
afterAll(() => plane?.stop());

const migrate = (env = {}) =>
  plane.cli(['migrate', '--roles'], { env: { ...plane.env, PGPASSWORD: '', ...env } });
const call = (id: string) => plane.as('acme', 'coder').call('list_files', {}, { call_id: id });

function urlOf(service: string) {
  const url = new URL(plane.servers.databaseUrl);
  const { user, password } = serviceLogin({ user: url.username, password: url.password }, service);
  return Object.assign(url, { username: user, password }).href;
}

it('names the one step that a database needs whose owner cannot create roles', async () => {
  const { status, stderr } = await migrate();
  expect(status).not.toBe(0);
  expect(stderr).toContain('ALTER ROLE "toolplane" CREATEROLE');
});

it('hands a database that is in use over to the services, who each reach their own part', async () => {
  const before = await call('before');
  const TOOLPLANE_DATABASE_SUPERUSER_PASSWORD = new URL(plane.servers.superuserUrl).password;
  expect(await migrate({ TOOLPLANE_DATABASE_SUPERUSER_PASSWORD })).toMatchObject({ status: 0 });
  expect(await call('as the owner')).toMatchObject({ is_error: false });

  const strays = `
    SELECT relname FROM pg_class JOIN pg_namespace ON pg_namespace.oid = relnamespace
    WHERE pg_get_userbyid(nspowner) LIKE 'toolplane\\_%' AND relowner <> nspowner`;
  expect(await onDatabase(plane.servers.databaseUrl, strays)).toEqual([]);

  for (const service of [policyService, gatewayService]) {
    await plane.services[service.name]!.stop();
    await plane.start(service, { TOOLPLANE_DATABASE_URL: urlOf(service.name) });
  }
  expect((await call('before')).for_llm).toBe(before.for_llm);
  expect(await call('after')).toMatchObject({ is_error: false });
  await expect(onDatabase(urlOf('tool-gateway'), 'TABLE policy.keys')).rejects.toThrow(
    'permission denied',
  );
  await expect(onDatabase(urlOf('policy'), 'TABLE gateway.call_events')).rejects.toThrow(
    'permission denied',
  );
});
