import { type FindOptionsWhere, LessThanOrEqual } from 'typeorm';

import { Fault } from '#contracts';
import type { Database, Sql, Transaction } from '#event-store';

import { type Reader, storedId, storedText } from '../store/scope.ts';
import type { WriteQueue } from '../store/write-queue.ts';
import type { SkillFile, SkillPackage } from './skill-package.ts';
import { Skill, SkillFileRow, type Visibility } from './skill.entity.ts';

const VERSIONS_KEPT = 20;
const OWNED_SKILLS_MAX = 200;
const TENANT_WIDE_SKILLS_MAX = 2000;

/** An empty `agent` stands for the tenant's administrators. Ids are in their stored form. */
export interface SkillOwner {
  tenant: string;
  agent: string;
  user: string;
}

export interface SkillChange {
  skill: SkillPackage;
  /** Left out, they stay as they are. */
  visibility?: Visibility;
  grants?: string[];
}

export interface SavedSkill {
  skill: Skill;
  outcome: 'created' | 'updated' | 'unchanged';
}

export const ownerOf = ({ snapshot, context }: Reader): SkillOwner => ({
  tenant: snapshot.tenant,
  agent: storedId(context.agent_id),
  user: storedId(context.user_id),
});

const keyOf = ({ tenant, agent, user }: SkillOwner, slug: string): FindOptionsWhere<Skill> => ({
  tenant,
  owner_agent: agent,
  owner_user: user,
  slug: storedText(slug),
});

function tenantWide(tenant: string, slug?: string): FindOptionsWhere<Skill>[] {
  const named = { tenant, ...(slug !== undefined && { slug: storedText(slug) }) };
  return [
    { ...named, visibility: 'public' },
    { ...named, owner_agent: '' },
  ];
}

/** What a user may use, by slug. Their own skill comes before the tenant's of the same slug. */
export function visibleSkills(
  sql: Sql,
  { tenant, agent, user }: SkillOwner,
  slug?: string,
): Promise<Skill[]> {
  return sql.query<Skill>(
    `SELECT DISTINCT ON (slug) * FROM knowledge.skills
     WHERE tenant = $1 AND coalesce(slug = $4, true)
       AND ((owner_agent = $2 AND owner_user = $3) OR visibility = 'public' OR $2 = ANY(grants))
     ORDER BY slug, (owner_agent = $2 AND owner_user = $3) DESC`,
    [tenant, agent, user, slug === undefined ? undefined : storedText(slug)],
  );
}

export function skillFiles(
  sql: Sql,
  { id, version }: Pick<Skill, 'id' | 'version'>,
  only?: string,
): Promise<SkillFile[]> {
  return sql.repository(SkillFileRow).find({
    select: { path: true, content: true, executable: true },
    where: { skill_id: id, version, ...(only !== undefined && { path: only }) },
    order: { path: 'ASC' },
  });
}

/** Changes of a slug, and the making of its copies, take turns. */
export const lockSlug = (tx: Transaction, tenant: string, slug: string): Promise<void> =>
  tx.lock(`skill ${tenant} ${storedText(slug)}`);

export class SkillStore {
  constructor(
    private readonly database: Database,
    private readonly queue: WriteQueue,
    private readonly afterChange: (tenant: string, slug: string) => Promise<void>,
  ) {}

  /** `change` gets the owner's present skill of this slug. Only new content makes a new version. */
  async save(
    owner: SkillOwner,
    slug: string,
    change: (present: Skill | undefined, sql: Sql) => SkillChange | Promise<SkillChange>,
  ): Promise<SavedSkill> {
    const saved = await this.queue.transact(
      owner.tenant,
      [slug],
      async (tx): Promise<SavedSkill> => {
        await lockSlug(tx, owner.tenant, slug);
        const key = keyOf(owner, slug);
        const present = (await tx.repository(Skill).findOneBy(key)) ?? undefined;
        const wanted = await change(present, tx);
        const visibility = wanted.visibility ?? present?.visibility ?? 'private';
        const grants = wanted.grants?.map(storedId).sort() ?? present?.grants ?? [];
        const isSameContent = present?.digest === wanted.skill.digest;
        if (
          isSameContent &&
          present.visibility === visibility &&
          present.grants.join() === grants.join()
        ) {
          return { skill: present, outcome: 'unchanged' };
        }
        await requireRoom(tx, owner, slug, visibility);
        const version = (present?.version ?? 0) + (isSameContent ? 0 : 1);
        const skill = await upsert(tx, owner, { ...wanted.skill, visibility, grants, version });
        if (!isSameContent) await addVersion(tx, skill, wanted.skill.files);
        return { skill, outcome: present ? 'updated' : 'created' };
      },
    );
    await this.afterChange(owner.tenant, slug);
    return saved;
  }

  /** An administrator may also remove what an agent made public. Says whether there was one. */
  async remove(owner: SkillOwner, slug: string): Promise<boolean> {
    const { tenant, agent } = owner;
    const removed = await this.queue.transact(tenant, [slug], async (tx) => {
      await lockSlug(tx, tenant, slug);
      const wide = agent === '' ? tenantWide(tenant, slug) : [];
      return tx.repository(Skill).delete([keyOf(owner, slug), ...wide]);
    });
    await this.afterChange(tenant, storedText(slug));
    return Boolean(removed.affected);
  }

  /** The imported and the public skills, by slug. */
  tenantWide(tenant: string, slug?: string): Promise<Skill[]> {
    return this.database
      .repository(Skill)
      .find({ where: tenantWide(tenant, slug), order: { slug: 'ASC' } });
  }
}

async function requireRoom(
  sql: Sql,
  owner: SkillOwner,
  slug: string,
  visibility: Visibility,
): Promise<void> {
  const [counts] = await sql.query<{ owned: number; wide: number; is_taken: boolean }>(
    `SELECT count(*) FILTER (WHERE is_own AND slug <> $4) AS owned,
       count(*) FILTER (WHERE is_wide AND slug <> $4) AS wide,
       bool_or(is_wide AND NOT is_own AND slug = $4) AS is_taken
     FROM (SELECT slug, owner_agent = $2 AND owner_user = $3 AS is_own,
         visibility = 'public' OR owner_agent = '' AS is_wide
       FROM knowledge.skills WHERE tenant = $1) AS skills`,
    [owner.tenant, owner.agent, owner.user, slug],
  );
  const isWide = visibility === 'public' || owner.agent === '';
  if (isWide && counts?.is_taken) {
    const advice = owner.agent ? 'Keep yours private, or rename it.' : 'Remove that one first.';
    throw new Fault(
      owner.agent ? 'tool_failed' : 'conflict',
      `Someone else has published a skill ${slug}. ${advice}`,
    );
  }
  if (isWide && (counts?.wide ?? 0) >= TENANT_WIDE_SKILLS_MAX) {
    throw new Fault(
      'too_large',
      `The tenant has its ${TENANT_WIDE_SKILLS_MAX} skills. Remove one.`,
    );
  }
  if (owner.agent && (counts?.owned ?? 0) >= OWNED_SKILLS_MAX) {
    throw new Fault(
      'too_large',
      `You have ${OWNED_SKILLS_MAX} skills, the most allowed. Delete one.`,
    );
  }
}

async function upsert(
  sql: Sql,
  { tenant, agent, user }: SkillOwner,
  { name, description, ...rest }: Omit<Skill, 'id' | 'tenant' | 'owner_agent' | 'owner_user'>,
): Promise<Skill> {
  const texts = { name: storedText(name), description: storedText(description) };
  const { raw } = await sql
    .repository(Skill)
    .upsert(
      { ...rest, ...texts, tenant, owner_agent: agent, owner_user: user },
      { conflictPaths: ['tenant', 'owner_agent', 'owner_user', 'slug'], returning: '*' },
    );
  return (raw as [Skill])[0];
}

async function addVersion(sql: Sql, { id, version }: Skill, files: SkillFile[]): Promise<void> {
  const stored = sql.repository(SkillFileRow);
  // One at a time, so that no statement holds a whole package.
  for (const file of files) await stored.insert({ ...file, skill_id: id, version });
  await stored.delete({ skill_id: id, version: LessThanOrEqual(version - VERSIONS_KEPT) });
}
