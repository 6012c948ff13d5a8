import { Fault } from '#contracts';
import type { Database, Sql, Transaction } from '#event-store';

import { type Reader, storedId, storedText } from '../store/scope.ts';
import type { WriteQueue } from '../store/write-queue.ts';
import type { SkillFile, SkillPackage } from './skill-package.ts';

const VERSIONS_KEPT = 20;
const OWNED_SKILLS_MAX = 200;
const TENANT_WIDE_SKILLS_MAX = 2000;

export type Visibility = 'private' | 'public';

/** An empty `agent` stands for the tenant's administrators. Ids are in their stored form. */
export interface SkillOwner {
  tenant: string;
  agent: string;
  user: string;
}

export interface Skill {
  id: number;
  slug: string;
  name: string;
  description: string;
  version: number;
  digest: string;
  visibility: Visibility;
  /** The agents that may use an administrator's private skill. */
  grants: string[];
  owner_agent: string;
  owner_user: string;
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

const TENANT_WIDE_SQL = `(visibility = 'public' OR owner_agent = '')`;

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
  return sql.query<SkillFile>(
    `SELECT path, content, executable FROM knowledge.skill_files
     WHERE skill_id = $1 AND version = $2 AND coalesce(path = $3, true) ORDER BY path`,
    [id, version, only],
  );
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
        const [present] = await tx.query<Skill>(
          `SELECT * FROM knowledge.skills
         WHERE tenant = $1 AND owner_agent = $2 AND owner_user = $3 AND slug = $4`,
          [owner.tenant, owner.agent, owner.user, storedText(slug)],
        );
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
  async remove({ tenant, agent, user }: SkillOwner, slug: string): Promise<boolean> {
    const removed = await this.queue.transact(tenant, [slug], async (tx) => {
      await lockSlug(tx, tenant, slug);
      return tx.query(
        `DELETE FROM knowledge.skills WHERE tenant = $1 AND slug = $4
           AND ((owner_agent = $2 AND owner_user = $3) OR ($2 = '' AND ${TENANT_WIDE_SQL})) RETURNING id`,
        [tenant, agent, user, storedText(slug)],
      );
    });
    await this.afterChange(tenant, storedText(slug));
    return removed.length > 0;
  }

  /** The imported and the public skills, by slug. */
  tenantWide(tenant: string, slug?: string): Promise<Skill[]> {
    return this.database.query<Skill>(
      `SELECT * FROM knowledge.skills
       WHERE tenant = $1 AND ${TENANT_WIDE_SQL} AND coalesce(slug = $2, true) ORDER BY slug`,
      [tenant, slug === undefined ? undefined : storedText(slug)],
    );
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
     FROM (SELECT slug, owner_agent = $2 AND owner_user = $3 AS is_own, ${TENANT_WIDE_SQL} AS is_wide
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
  {
    slug,
    visibility,
    grants,
    name,
    description,
    version,
    digest,
  }: Omit<Skill, 'id' | 'owner_agent' | 'owner_user'>,
): Promise<Skill> {
  const [skill] = await sql.query<Skill>(
    `INSERT INTO knowledge.skills
       (tenant, owner_agent, owner_user, slug, visibility, grants, name, description, version, digest)
     VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10)
     ON CONFLICT (tenant, owner_agent, owner_user, slug)
     DO UPDATE SET (visibility, grants, name, description, version, digest) = ($5, $6, $7, $8, $9, $10)
     RETURNING *`,
    [
      tenant,
      agent,
      user,
      slug,
      visibility,
      grants,
      storedText(name),
      storedText(description),
      version,
      digest,
    ],
  );
  if (!skill) throw new Error('An upsert returned no row.');
  return skill;
}

async function addVersion(sql: Sql, { id, version }: Skill, files: SkillFile[]): Promise<void> {
  // One at a time: the driver spells an array of them out in hex, all at once.
  for (const { path, executable, content } of files) {
    await sql.query(
      `INSERT INTO knowledge.skill_files (skill_id, version, path, executable, content)
       VALUES ($1, $2, $3, $4, $5)`,
      [id, version, path, executable, content],
    );
  }
  await sql.query('DELETE FROM knowledge.skill_files WHERE skill_id = $1 AND version <= $2', [
    id,
    version - VERSIONS_KEPT,
  ]);
}
