import { X509Certificate } from 'node:crypto';
import {
  type Binding,
  compileBinding,
  type IssuerConfig,
  platformSchema,
  type Problem,
} from '#config';
import { isSafeFromOnlookers } from '#egress';
import type { Proposal } from './check.ts';

export function* checkIdentity({ document, isPlatform }: Proposal): Generator<Problem> {
  if (!isPlatform) return;
  for (const issuer of platformSchema.shape.identity.parse(document.identity).issuers) {
    for (const { path, ...found } of issuerProblems(issuer)) {
      yield { path: ['identity', 'issuers', issuer.issuer, ...path], ...found };
    }
  }
}

function* issuerProblems(issuer: IssuerConfig): Generator<Problem> {
  for (const key of ['issuer', 'jwks_url'] as const) {
    const url = issuer[key];
    if (url && !isSafeFromOnlookers(new URL(url))) {
      yield { path: [key], message: 'must be https, or anyone on the way could swap its keys' };
    }
  }
  if (issuer.ca && !isCertificate(issuer.ca)) {
    yield { path: ['ca'], message: 'is not a certificate in PEM form' };
  }
  if (issuer.ca && issuer.ca_file) yield { path: ['ca_file'], message: 'cannot stand beside ca' };
  if (issuer.client_secret && !issuer.client_id) {
    yield { path: ['client_secret'], message: 'needs a client_id' };
  }
  if (issuer.bindings.length === 0) {
    yield { path: [], message: 'has no bindings, so it lets nobody in', warning: true };
  }
  for (const [index, binding] of issuer.bindings.entries()) {
    for (const [key, message] of bindingProblems(binding)) {
      yield { path: ['bindings', String(index), key], message };
    }
  }
}

function* bindingProblems({ when, role, tenant, agent_ids }: Binding): Generator<[string, string]> {
  const compiled = compileBinding(when);
  if (!compiled.ok) yield ['when', `is not a valid CEL condition: ${compiled.error.message}`];
  if (role === 'master' && tenant) yield ['tenant', 'cannot limit the master. Use the role admin'];
  if (role !== 'master' && !tenant) yield ['tenant', `is needed for the role ${role}`];
  if (role !== 'agent' && role !== 'approver' && agent_ids.length > 0) {
    yield ['agent_ids', `cannot limit the role ${role}, which covers every agent`];
  }
}

function isCertificate(pem: string): boolean {
  try {
    return new X509Certificate(pem).raw.length > 0;
  } catch {
    return false;
  }
}
