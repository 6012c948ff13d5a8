import { Controller } from '@nestjs/common';
import { own, requireKnownAgent, type Snapshot } from '#config';
import { ConfigCache } from '#config-cache';
import {
  Fault,
  Graph,
  type GraphIdsUpload,
  type GraphRecordsUpload,
  type KnowledgeScope,
  type PageInput,
  type RemovedKnowledge,
  type SavedGraphRecords,
  type SavedSkillUpload,
  type SavedVaultNotes,
  type SkillImport,
  type SkillInput,
  type SkillPage,
  Skills,
  type SkillVersion,
  Vault,
  type VaultNotesUpload,
  type VaultPage,
  type VaultPageInput,
  type VaultPathsUpload,
} from '#contracts';
import {
  type Entity,
  Knowledge,
  parseGraphRecord,
  type Relation,
  type ScopeKey,
  scopeKey,
} from '#knowledge-tools';
import { checkId } from '../calls/identifiers.ts';
import { Serves } from '../front-ends/serves.decorator.ts';
import { asBadRequest } from '../hosted/files/file-transfers.ts';
import { TenantSkills } from '../hosted/knowledge/tenant-skills.ts';

const PAGE_SIZE = 100;
const BATCH_ITEMS_MAX = 1000;

@Controller()
export class KnowledgeController {
  constructor(
    private readonly knowledge: Knowledge,
    private readonly skills: TenantSkills,
    private readonly config: ConfigCache,
  ) {}

  @Serves(Vault.list)
  async listNotes(input: VaultPageInput): Promise<VaultPage> {
    const { tenant, scope, page_token = '', page_size = PAGE_SIZE } = input;
    const key = keyOf(await this.config.snapshot(tenant), 'vault', scope);
    const found = await this.knowledge.vault.list(key, page_token, page_size + 1);
    const items = found.slice(0, page_size);
    return { items, next_page_token: found.length > page_size ? (items.at(-1)?.path ?? '') : '' };
  }

  @Serves(Vault.save)
  async saveNotes({ tenant, scope, body }: VaultNotesUpload): Promise<SavedVaultNotes> {
    const snapshot = await this.config.snapshot(tenant);
    const key = keyOf(snapshot, 'vault', scope);
    requireBatch('documents', body.documents);
    return { documents: await this.knowledge.vault.save(snapshot, key, body.documents) };
  }

  @Serves(Vault.remove)
  async removeNotes({ tenant, scope, body }: VaultPathsUpload): Promise<RemovedKnowledge> {
    const snapshot = await this.config.snapshot(tenant);
    const key = keyOf(snapshot, 'vault', scope);
    requireBatch('paths', body.paths);
    return { removed: await this.knowledge.vault.remove(snapshot, key, body.paths) };
  }

  @Serves(Graph.save)
  async saveRecords({ tenant, scope, body }: GraphRecordsUpload): Promise<SavedGraphRecords> {
    const snapshot = await this.config.snapshot(tenant);
    const key = keyOf(snapshot, 'graph', scope);
    requireBatch('records', body.records);
    const entities: Entity[] = [];
    const relations: Relation[] = [];
    for (const [index, record] of body.records.entries()) {
      const parsed = parseGraphRecord(record);
      if (!parsed.ok)
        throw new Fault(parsed.error.code, `records[${index}]: ${parsed.error.message}`);
      if ('entity' in parsed.value) entities.push(parsed.value.entity);
      else relations.push(parsed.value.relation);
    }
    await this.knowledge.graph.save(snapshot, key, entities, relations);
    return { entities: entities.length, relations: relations.length };
  }

  @Serves(Graph.remove)
  async removeEntities({ tenant, scope, body }: GraphIdsUpload): Promise<RemovedKnowledge> {
    const snapshot = await this.config.snapshot(tenant);
    const key = keyOf(snapshot, 'graph', scope);
    requireBatch('ids', body.ids);
    return { removed: await this.knowledge.graph.remove(snapshot, key, body.ids) };
  }

  @Serves(Skills.list)
  async listSkills({
    tenant,
    page_token = '',
    page_size = PAGE_SIZE,
  }: PageInput): Promise<SkillPage> {
    return this.skills.page(await this.config.snapshot(tenant), page_token, page_size);
  }

  @Serves(Skills.save)
  async saveSkill({ tenant, body }: SkillImport): Promise<SavedSkillUpload> {
    return this.skills.save(await this.config.snapshot(tenant), body).catch(asBadRequest);
  }

  @Serves(Skills.get)
  getSkill({ tenant, slug, version }: SkillInput): Promise<SkillVersion> {
    return this.skills.version(tenant, slug, version);
  }

  @Serves(Skills.remove)
  removeSkill({ tenant, slug }: SkillInput): Promise<RemovedKnowledge> {
    return this.skills.remove(tenant, slug);
  }
}

function keyOf(snapshot: Snapshot, corpus: 'vault' | 'graph', query: KnowledgeScope): ScopeKey {
  const { agent_id, user_id, team } = query;
  // An unset variable in a script must not widen a private import to everyone.
  if ([agent_id, user_id, team].includes('')) {
    throw new Fault('bad_request', 'agent_id, user_id and team may be left out, but not be empty.');
  }
  if (team && (agent_id ?? user_id))
    throw new Fault('bad_request', 'Give team or agent_id, not both.');
  if (user_id && !agent_id) throw new Fault('bad_request', 'user_id needs an agent_id.');
  if (team && !own(snapshot.config.teams, team)) {
    throw new Fault('not_found', `The tenant ${snapshot.tenant} has no team "${team}".`);
  }
  if (agent_id) requireKnownAgent(snapshot, agent_id);
  checkId('user_id', user_id ?? '');
  return scopeKey(snapshot.tenant, corpus, { agent_id, user_id, team });
}

function requireBatch(field: string, items: unknown[]): void {
  if (items.length >= 1 && items.length <= BATCH_ITEMS_MAX) return;
  const code = items.length === 0 ? 'bad_request' : 'too_large';
  throw new Fault(code, `${field} must be a list of 1 to ${BATCH_ITEMS_MAX} items.`);
}
