import { MoreThan } from 'typeorm';
import { makeSnapshot, platformSchema, secretPath, secretsOf, type Snapshot } from '#config';
import {
  type Credentials,
  type CredentialsRequest,
  Fault,
  type Revisions,
  type SecretSearch,
  type SecretSpans,
  type SecretsReply,
  type SignInSecrets,
} from '#contracts';
import { Scrubber } from '#scrubber';
import { noSuchTenant, type ConfigStore } from '../configuration/config-store.ts';
import type { SandboxFlag } from '../configuration/sandbox-flag.ts';
import { PLATFORM } from '../configuration/scope.ts';
import { keysInForce } from '../keys/key-ring.ts';
import { namingKeyOf } from '../removals/removals.ts';
import { namesakesOf } from '../removals/removed-agents.ts';
import type { CredentialStore } from '../secrets/credential-store.ts';
import { bare, scrubValuesOf } from '../secrets/secret-values.ts';
import { ScopeRow } from '../configuration/configuration.entity.ts';
import { RemovalRow } from '../removals/removals.entity.ts';

/** Whoever may ask for credentials must not get provider keys or a whole section that way. */
const RESOURCE = /^(secure_cli|custom_tools|mcp_servers)\/[^/]+$/;

/** What the other services ask for. */
export class Snapshots {
  constructor(
    private readonly store: ConfigStore,
    private readonly userCredentials: CredentialStore,
    private readonly flag: SandboxFlag,
  ) {}

  async revisions(since: number): Promise<Revisions> {
    const newest = await this.store.revision(this.store.database);
    if (newest === since && since > 0) return { revision: newest, changed: [], removed: [] };
    return this.store.steadily(async (tx) => {
      const newer = { revision: MoreThan(since) };
      const moved = await tx.repository(ScopeRow).find({ select: { scope: true }, where: newer });
      const changed = moved.map(({ scope }) => scope);
      const removals = since > 0 ? await tx.repository(RemovalRow).findBy(newer) : [];
      const platformRow = (await this.store.rows(tx, [])).get(PLATFORM);
      const hasMoved = since === 0 || changed.includes(PLATFORM);
      return {
        revision: await this.store.revision(tx),
        platform: hasMoved
          ? platformSchema.parse(this.flag.over(platformRow?.document))
          : undefined,
        changed: changed.filter((scope) => scope !== PLATFORM),
        removed: [...new Set(removals.map(({ tenant }) => tenant))],
      };
    });
  }

  snapshot(tenant: string): Promise<Snapshot> {
    return this.store.steadily(async (tx) => {
      const rows = await this.store.rows(tx, [tenant]);
      const [platform, own] = [rows.get(PLATFORM), rows.get(tenant)];
      if (!own || own === platform) throw noSuchTenant(tenant);
      return makeSnapshot({
        tenant,
        revision: Math.max(own.revision, platform?.revision ?? 0),
        platform: this.flag.over(platform?.document),
        config: own.document,
        keys: await keysInForce(tx, tenant),
        naming_key: await namingKeyOf(tx, this.store.vault, tenant),
        namesakes: await namesakesOf(tx, tenant, Object.keys(own.document.agents ?? {})),
      });
    });
  }

  async secrets(tenant: string): Promise<SecretsReply> {
    const { document, rows, retired } = await this.store.steadily(async (tx) => ({
      ...(await this.store.load(tx, [tenant])),
      retired: await this.store.retired.valuesOf(tx, [PLATFORM, tenant]),
    }));
    if (!rows.has(tenant) || tenant === PLATFORM) throw noSuchTenant(tenant);
    const entries = secretsOf(document).map(({ path, value }) => {
      const parts = path[0] === 'tenants' ? path.slice(2) : ['platform', ...path];
      return [secretPath(...parts), value];
    });
    return {
      values: Object.fromEntries(entries),
      scrub_values: [...new Set([...scrubValuesOf(document), ...retired])],
      data_key: this.store.vault.dataKeyOf(tenant),
    };
  }

  async dataKey(tenant: string): Promise<string> {
    const isKnown = await this.store.database.repository(ScopeRow).existsBy({ scope: tenant });
    if (!isKnown || tenant === PLATFORM) throw noSuchTenant(tenant);
    return this.store.vault.dataKeyOf(tenant);
  }

  /** Those of one section of the tenant's document. */
  async secretsIn(tenant: string, section: 'mcp_servers' | 'secrets'): Promise<SecretsReply> {
    const all = await this.secrets(tenant);
    const own = Object.entries(all.values).filter(([path]) => path.startsWith(`${section}/`));
    const scrubbed = new Set(all.scrub_values);
    return {
      values: Object.fromEntries(own),
      scrub_values: own.map(([, value]) => bare(value)).filter((value) => scrubbed.has(value)),
      data_key: all.data_key,
    };
  }

  async findStoredSecrets({ tenant, text }: SecretSearch): Promise<SecretSpans> {
    const { scrub_values } = await this.secrets(tenant);
    return { spans: new Scrubber(scrub_values).findRegistered(text) };
  }

  async findSecrets({ tenant, text, values }: SecretSearch): Promise<SecretSpans> {
    const { scrub_values } = await this.secrets(tenant);
    return { spans: new Scrubber([...scrub_values, ...values]).findSecrets(text) };
  }

  async signInSecrets(): Promise<SignInSecrets> {
    const { document } = await this.store.steadily((tx) => this.store.load(tx, []));
    const { issuers } = platformSchema.shape.identity.parse(document.identity);
    const secrets = issuers.map(({ issuer, client_secret = '' }) => [issuer, client_secret]);
    return {
      client_secrets: Object.fromEntries(secrets),
      key: this.store.vault.derive('sign-in', ''),
    };
  }

  async credentials(request: CredentialsRequest, sections: string[]): Promise<Credentials> {
    const { tenant, resource, user_id } = request;
    const section = RESOURCE.exec(resource)?.[1];
    if (!section) {
      throw new Fault('bad_request', `${resource} is not one CLI, custom tool or MCP server.`);
    }
    if (!sections.includes(section)) {
      throw new Fault('denied', `The credentials of ${resource} are another service's.`);
    }
    // mcp-manager has its servers' own secrets already, and asks this for every user who calls.
    if (section === 'mcp_servers')
      return { values: {}, user: await this.userCredentials.get(this.store.database, request) };
    return this.store.steadily(async (tx) => {
      const values = await this.store.vault.read(tx, tenant, { prefix: `${resource}/` });
      const user = user_id === '' ? [] : await this.userCredentials.get(tx, request);
      return { values: Object.fromEntries(values), user };
    });
  }
}
