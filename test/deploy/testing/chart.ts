import { randomBytes } from 'node:crypto';
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { parse, parseAllDocuments } from 'yaml';
import { PACKAGE_ROOT } from '#contracts';
import { run } from './programs.ts';

export const CHART = 'deploy/helm/toolplane';

export type Manifest = Record<string, any>;

export const readProjectFile = (file: string) =>
  readFileSync(path.join(PACKAGE_ROOT, file), 'utf8');

/** The values under a heading of docs/kubernetes.md. */
export function documentedValues(heading: string) {
  const [, section] = readProjectFile('docs/kubernetes.md').split(`# ${heading}\n`);
  return parse(/```.*\n([^]*?)```/.exec(section!)![1]!);
}

export const productionValues = () => documentedValues('Production');

const podOf = (workload: Manifest): Manifest => workload.spec.template ?? workload;

/** Kubernetes objects, as Helm rendered them or as an API server holds them. */
export class Manifests {
  constructor(readonly all: Manifest[]) {}

  ofKind(...kinds: string[]) {
    return this.all.filter(({ kind }) => kinds.includes(kind));
  }

  get(kind: string, name: string) {
    const found = this.ofKind(kind).find(({ metadata }) => metadata.name === name);
    if (!found) throw new Error(`There is no ${kind} ${name}.`);
    return found;
  }

  /** The pod that a component of the chart runs as. */
  pod(component: string) {
    const workloads = this.ofKind('Deployment', 'StatefulSet', 'Job', 'Pod');
    return podOf(workloads.find(({ metadata }) => metadata.name === `toolplane-${component}`)!);
  }

  secret(name: string): Record<string, string> {
    const entries = Object.entries<string>(this.get('Secret', name).data);
    return Object.fromEntries(entries.map(([key, value]) => [key, atob(value)]));
  }

  environmentOf({ env = [], envFrom = [] }: Manifest): Record<string, string> {
    const whole = envFrom.map(({ secretRef }: Manifest) => this.secret(secretRef.name));
    const single = env.map(({ name, value, valueFrom }: Manifest) => {
      const source = valueFrom?.secretKeyRef;
      const text = source ? this.secret(source.name)[source.key] : value;
      if (text === undefined) throw new Error(`${name} has no value.`);
      return { [name]: text };
    });
    return Object.assign({}, ...whole, ...single);
  }

  /** The files of a volume, which are none unless it is a Secret or a ConfigMap. */
  filesOf({ secret, configMap }: Manifest = {}): Record<string, string> {
    if (configMap) return this.get('ConfigMap', configMap.name).data;
    if (!secret) return {};
    const data = this.secret(secret.secretName);
    if (!secret.items) return data;
    return Object.fromEntries(secret.items.map((item: Manifest) => [item.path, data[item.key]]));
  }
}

export function secretOf(name: string, texts: Record<string, string>): Manifest {
  const data = Object.fromEntries(Object.entries(texts).map(([key, text]) => [key, btoa(text)]));
  return { apiVersion: 'v1', kind: 'Secret', metadata: { name }, data };
}

export async function renderAsGiven(values: object, release = 'toolplane') {
  const words = ['template', release, CHART, '--namespace=tools', '--values=-'];
  const { stdout } = await run('helm', words, { input: JSON.stringify(values) });
  const documents = parseAllDocuments(stdout).map((document) => {
    if (document.errors[0]) throw document.errors[0];
    return document.toJS();
  });
  return new Manifests(documents.filter(Boolean));
}

/** Away from a cluster the chart makes no secrets, so this makes up those that its pods name. */
export async function render(values: Manifest = {}, release = 'toolplane') {
  if (values.secrets) return renderAsGiven(values, release);
  const name = 'toolplane-secrets';
  const chart = await renderAsGiven({ ...values, secrets: { existingSecret: name } }, release);
  const named = JSON.stringify(chart.all).matchAll(
    /"secretKeyRef":\{(?=[^}]*"toolplane-secrets")[^}]*"key":"([^"]+)"/g,
  );
  const made = [...named].map(([, key]) => [key, `a${randomBytes(24).toString('hex')}`]);
  chart.all.push(secretOf(name, Object.fromEntries(made)));
  return chart;
}
