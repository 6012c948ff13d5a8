import type { ConfigCache } from '#config-cache';
import type { Finding } from '#contracts';
import { found } from '#service';
import type { ChainRunner } from '../chain/chain-runner.ts';
import { reportProviders } from './provider-report.ts';

const TENANTS_MAX = 100;

/** Says which tools have a provider. It contacts none, since that would use the tenants' keys. */
export class ProviderDiagnosis {
  constructor(
    private readonly runner: ChainRunner,
    private readonly config: ConfigCache,
  ) {}

  async diagnose(): Promise<Finding[]> {
    const findings: Finding[] = [];
    for (const tenant of (await this.config.tenants()).slice(0, TENANTS_MAX)) {
      findings.push(...(await this.diagnoseTenant(tenant)));
    }
    return findings;
  }

  private async diagnoseTenant(tenant: string): Promise<Finding[]> {
    const request = { tenant, agent_id: '', test: false, only: [] };
    const snapshot = await this.config.snapshot(tenant);
    const { providers } = await reportProviders(this.runner, snapshot, request);
    const tools = [...new Set(providers.map(({ tool }) => tool))];
    const unserved = tools.filter((name) =>
      providers.every(({ tool, state }) => tool !== name || state !== 'ready'),
    );
    const command = `toolplane providers --tenant ${tenant}`;
    const failing = providers
      .filter(({ state }) => state === 'resting')
      .map(({ tool, provider, detail }) => {
        const message = `${tenant}: ${provider} keeps failing for ${tool}: ${detail}`;
        return found.warning('providers', message, `Try its key with "${command} --test".`);
      });
    if (unserved.length === 0) {
      return [...failing, found.ok('providers', `${tenant}: every tool has a provider.`)];
    }
    const message = `${tenant}: no provider is ready for ${unserved.join(', ')}.`;
    const advice = `If you need those, set the secrets that "${command}" names.`;
    return [...failing, found.warning('providers', message, advice)];
  }
}
