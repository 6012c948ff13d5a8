import { requireKnownAgent, type Snapshot } from '#config';
import {
  Fault,
  type ProvidersReport,
  type ProvidersRequest,
  type ProviderStatus,
} from '#contracts';
import type { ChainRunner } from '../chain/chain-runner.ts';
import { accountOf } from '../chain/provider-account.ts';
import { type PlannedProvider, planProviders } from './provider-plan.ts';
import { probe, type ProbeOutcome } from './provider-probe.ts';

export async function reportProviders(
  runner: ChainRunner,
  snapshot: Snapshot,
  { agent_id, test, only }: ProvidersRequest,
): Promise<ProvidersReport> {
  if (agent_id !== '') requireKnownAgent(snapshot, agent_id);
  const tenancy = await runner.tenancy(snapshot);
  const plan = planProviders(tenancy, agent_id);
  const names = new Set(plan.map(({ provider }) => provider));
  const unknown = only.find((name) => !names.has(name));
  if (unknown !== undefined) {
    const known = [...names].toSorted().join(', ');
    throw new Fault('bad_request', `There is no provider ${unknown}. There are: ${known}.`);
  }

  // A provider that serves several tools is contacted once.
  const probes = new Map<string, Promise<ProbeOutcome>>();
  async function statusOf(planned: PlannedProvider): Promise<ProviderStatus> {
    const { tool, provider, model, enabled, otherUrl } = planned;
    const account = accountOf(tenancy, provider, otherUrl);
    const base_url = account.ok ? account.value.baseUrl.replace(/\/\/[^/]*@/, '//') : '';
    const row = { tool, provider, model, base_url };
    if (!enabled) return { ...row, state: 'disabled', detail: 'switched off in settings' };
    if (!account.ok) return { ...row, state: 'no_key', detail: account.error.message };
    if (!test) {
      const resting = runner.resting(snapshot.tenant, tool, model, account.value);
      return { ...row, state: resting ? 'resting' : 'ready', detail: resting ?? '' };
    }
    const target = `${provider} ${base_url}`;
    const outcome = probes.get(target) ?? probe(tenancy, account.value);
    probes.set(target, outcome);
    return { ...row, ...(await outcome) };
  }
  const chosen = plan.filter(({ provider }) => only.length === 0 || only.includes(provider));
  return { providers: await Promise.all(chosen.map(statusOf)) };
}
