import { beforeAll, describe, expect, it } from '@jest/globals';
import { parse } from 'yaml';
import { natsAccounts } from '#bus';
import { CLI } from '#testing';
import {
  CHART,
  type Manifests,
  productionValues,
  readProjectFile,
  render,
  renderAsGiven,
} from './chart.ts';
import { run, SERVICES } from './programs.ts';

const except = (...names: string[]) => SERVICES.filter((name) => !names.includes(name));
const WITHOUT_VOLUME = ['policy', 'subagent-supervisor', 'team-board'];
const mentioning = (chart: Manifests, text: string) =>
  SERVICES.filter((name) => JSON.stringify(chart.pod(name).spec).includes(text));
const accountsOf = (chart: Manifests) =>
  chart.get('ConfigMap', 'toolplane-nats').data['accounts.conf'].replace(/^include .*\n/, '');

const MISTAKES: [object, string][] = [
  [{}, 'would make a new encryption key each time. Set secrets.existingSecret'],
  [{ configure: { enabled: false, schedule: '@daily' } }, 'configure.enabled is off'],
  [{ defaults: { affinity: { nodeAfinity: {} } } }, 'nodeAfinity'],
  [{ secretFiles: { existingSecrets: ['../a'] } }, 'existingSecrets'],
  [{ postgress: {} }, 'postgress'],
  [{ services: { gateway: {} } }, 'gateway'],
  [{ user: { runAsUser: 0 } }, 'runAsUser'],
  [{ config: { tenants: { 'a.>': {} } } }, 'a.>'],
  [{ nats: { moreTenants: ['a-b', 'a_b'] } }, 'would share a password'],
  [{ nats: { url: 'nats://user:word@nats:4222' } }, 'url'],
  [{ nats: { url: 'nats://nats:4222' } }, 'give networkPolicy.nats an egress rule'],
  [{ nats: { credentialsSecret: 'logins' } }, 'set nats.url'],
  [{ networkPolicy: { nats: [{ ports: [{ port: 4222 }] }] } }, "'to'"],
  [{ postgres: { host: 'db' } }, 'needs a password'],
  [{ serviceMonitor: { enabled: true } }, 'networkPolicy.monitoring'],
  [{ ingress: { enabled: true } }, 'ingress.host'],
  [{ defaults: { autoscaling: { minReplicas: 9 } } }, 'above its maxReplicas'],
];

export function describeValues() {
  describe("the chart's values", () => {
    let trial: Manifests;
    let production: Manifests;

    beforeAll(async () => {
      [trial, production] = await Promise.all([render(), render(productionValues())]);
    });

    it('pass the linter, and name this release', async () => {
      await run('helm', ['lint', '--strict', CHART]);
      const { version } = JSON.parse(readProjectFile('package.json'));
      const chart = parse(readProjectFile(`${CHART}/Chart.yaml`));
      expect(chart).toMatchObject({ version, appVersion: version });
    });

    it('give each service only the secrets and the volume that it needs', () => {
      expect(mentioning(trial, 'encryption-keys')).toEqual(['policy']);
      expect(mentioning(trial, 'master-keys')).toEqual(['tool-gateway']);
      expect(mentioning(trial, 'superuser')).toEqual([]);
      expect(mentioning(trial, 'nats-tenant')).toEqual([]);
      expect(mentioning(trial, 'claimName')).toEqual(except(...WITHOUT_VOLUME));
      for (const chart of [trial, production]) {
        expect(mentioning(chart, 'postgres')).toEqual(except('secure-cli-exec'));
        expect(mentioning(chart, '"automountServiceAccountToken":false')).toEqual(SERVICES);
      }
      for (const name of SERVICES) {
        expect(JSON.stringify(trial.pod(name).spec.containers)).not.toContain('PGPASSWORD');
        expect(mentioning(trial, `nats-${name}`)).toEqual([name]);
        expect(mentioning(production, `${name}.creds`)).toEqual([name]);
      }
    });

    it('pin pods that share a single-node volume, and spread and budget all others', () => {
      const budgeted = (chart: Manifests) => chart.ofKind('PodDisruptionBudget');
      expect(mentioning(trial, 'podAffinity')).toEqual(except(...WITHOUT_VOLUME));
      expect(budgeted(trial).map(({ metadata }) => metadata.name)).toEqual(
        WITHOUT_VOLUME.map((name) => `toolplane-${name}`),
      );
      expect(mentioning(production, 'podAffinity')).toEqual([]);
      expect(mentioning(production, 'topologySpreadConstraints')).toEqual(SERVICES);
      expect(budgeted(production)).toHaveLength(SERVICES.length);
    });

    it('carry the alerts and the dashboards unchanged', () => {
      const observability = (file: string) => readProjectFile(`deploy/observability/${file}`);
      const { spec } = production.get('PrometheusRule', 'toolplane-alerts');
      expect(spec).toEqual(parse(observability('alerts.yml')));
      const { data } = production.get('ConfigMap', 'toolplane-dashboards');
      expect(data['toolplane-overview.json']).toBe(
        observability('grafana/dashboards/overview.json'),
      );
    });

    it('let one service differ, even by false or 0, and keep text as text', async () => {
      const env = { NOTE: 'a: "b"\n{{ c }}', TOOLPLANE_DATABASE_POOL_SIZE: 1_000_000 };
      const chart = await render({
        drainSeconds: 120,
        workspaces: { existingClaim: 'ours' },
        services: { 'team-board': { autoscaling: { enabled: false }, replicas: 0, env } },
      });
      expect(chart.get('Deployment', 'toolplane-team-board').spec.replicas).toBe(0);
      expect(chart.get('Deployment', 'toolplane-policy').spec.replicas).toBeUndefined();
      expect(chart.ofKind('HorizontalPodAutoscaler')).toHaveLength(SERVICES.length - 1);
      expect(chart.ofKind('PersistentVolumeClaim')).toEqual([]);
      const { containers, terminationGracePeriodSeconds } = chart.pod('team-board').spec;
      expect(terminationGracePeriodSeconds).toBe(135);
      const variables = chart.environmentOf(containers[0]);
      expect(containers[0].env).toHaveLength(Object.keys(variables).length);
      expect(variables).toMatchObject({
        NOTE: env.NOTE,
        TOOLPLANE_DATABASE_POOL_SIZE: '1000000',
        TOOLPLANE_DRAIN_MS: '120000',
      });
    });

    it('render the same each time, as Argo CD needs', async () => {
      expect((await render(productionValues())).all).toEqual(production.all);
    });

    it("take the operator's objects, containers, variables and affinity", async () => {
      const required = 'requiredDuringSchedulingIgnoredDuringExecution';
      const near = { topologyKey: 'zone', labelSelector: { matchLabels: { app: 'cache' } } };
      const affinity = {
        podAffinity: { [required]: [near] },
        podAntiAffinity: { [required]: [near] },
      };
      const own = { name: 'own', image: 'b', securityContext: { readOnlyRootFilesystem: false } };
      const envFrom = [{ configMapRef: { name: 'proxy' } }];
      const chart = await render({
        defaults: { affinity },
        services: { 'mcp-manager': { envFrom, initContainers: [{ name: 'a', image: 'a' }, own] } },
        extraObjects: [
          { kind: 'ConfigMap', metadata: { name: '{{ .Release.Name }}-map' } },
          'kind: ConfigMap\nmetadata: { name: {{ .Release.Namespace }}-text }',
        ],
      });
      const names = chart.ofKind('ConfigMap').map(({ metadata }) => metadata.name);
      expect(names).toEqual(expect.arrayContaining(['toolplane-map', 'tools-text']));
      const { spec } = chart.pod('mcp-manager');
      const [{ securityContext }] = spec.containers;
      expect(spec.initContainers.slice(0, -1)).toEqual([
        { name: 'a', image: 'a', securityContext },
        own,
      ]);
      expect(spec.containers[0].envFrom).toEqual(envFrom);
      expect(mentioning(chart, 'envFrom')).toEqual(['mcp-manager']);
      const [pinning] = trial.pod('mcp-manager').spec.affinity.podAffinity[required];
      expect(spec.affinity).toEqual({ ...affinity, podAffinity: { [required]: [near, pinning] } });
      expect(chart.pod('policy').spec.affinity).toEqual(affinity);
    });

    it('reconcile only on request, and mount secret files in the policy service alone', async () => {
      expect(trial.ofKind('CronJob')).toEqual([]);
      const chart = await render({
        configure: { schedule: '*/10 * * * *', prune: true },
        secretFiles: { existingSecrets: ['providers'] },
      });
      const { schedule, jobTemplate } = chart.get('CronJob', 'toolplane-reconcile').spec;
      expect(schedule).toBe('*/10 * * * *');
      expect(jobTemplate.spec.template.spec.containers[0].args[0]).toMatch(/yaml --prune\n$/);
      expect(chart.pod('configure').spec.containers[0].args[0]).toMatch(/--if-changed --prune\n$/);
      expect(mentioning(chart, '"secretName":"providers"')).toEqual(['policy']);
    });

    it.each(['a'.repeat(53), '7.up'])('make valid names for the release %s', async (release) => {
      const { all } = await render({}, release);
      for (const { metadata } of all) expect(metadata.name).toMatch(/^[a-z][-a-z0-9]{0,61}$/);
    });

    it.each(MISTAKES)('refuse %j', async (values, cause) => {
      await expect(renderAsGiven(values)).rejects.toThrow(cause);
    });

    it('give the NATS accounts that the command prints and that Compose makes', async () => {
      const tenants = ['acme', 'big-co'];
      const two = await render({
        config: { tenants: { acme: {} } },
        nats: { moreTenants: tenants },
      });
      const variableOf = (user: string) => `$NATS_PASSWORD_${user.replaceAll('-', '_')}`;
      // This much of NATS's format is also YAML, once on one line.
      const read = (text: string) =>
        parse(
          text.replaceAll('\n', ' ').replaceAll(/ (authorization|max_control_line):/g, '\n$1:'),
        );
      const printed = await run(process.execPath, [
        CLI,
        'nats-accounts',
        '--spare-accounts=256',
        ...tenants,
      ]);
      expect(read(accountsOf(two))).toEqual(read(printed.stdout));
      expect(read(accountsOf(two))).toEqual(
        natsAccounts(tenants, variableOf, { spareAccounts: 256, issuer: '$NATS_CALLOUT_ISSUER' }),
      );
    });
  });
}
