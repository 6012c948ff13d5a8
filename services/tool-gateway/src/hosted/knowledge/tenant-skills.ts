import { requireKnownAgent, type Snapshot } from '#config';
import {
  Fault,
  type RemovedKnowledge,
  type SavedSkillUpload,
  type SkillPage,
  type SkillSummary,
  type SkillUpload,
  type SkillVersion,
} from '#contracts';
import { type Knowledge, packageSkill, type Skill, skillFiles } from '#knowledge-tools';

const administratorsOf = (tenant: string) => ({ tenant, agent: '', user: '' });

const noSuchSkill = (slug: string): Fault => new Fault('not_found', `There is no skill ${slug}.`);

function summaryOf(skill: Skill): SkillSummary {
  const { slug, name, description, version, visibility, grants, owner_agent } = skill;
  return { slug, name, description, version, visibility, grants, published_by: owner_agent };
}

/** Skills as an administrator sees them. What a user keeps private is not among them. */
export class TenantSkills {
  constructor(private readonly knowledge: Knowledge) {}

  async page({ tenant }: Snapshot, after: string, size: number): Promise<SkillPage> {
    const rest = (await this.knowledge.skills.tenantWide(tenant)).filter(
      ({ slug }) => slug > after,
    );
    const items = rest.slice(0, size).map(summaryOf);
    return { items, next_page_token: rest.length > size ? (items.at(-1)?.slug ?? '') : '' };
  }

  async save(snapshot: Snapshot, upload: SkillUpload): Promise<SavedSkillUpload> {
    const access = accessOf(upload);
    for (const agentId of upload.grants) requireKnownAgent(snapshot, agentId);
    const skill = await packageSkill(
      upload.files.map(({ path, content_base64, executable }) => {
        if (/[^\w+/=\s-]/.test(content_base64)) {
          throw new Fault('bad_request', `The content of ${path} is not base64.`);
        }
        return { path, content: Buffer.from(content_base64, 'base64'), executable };
      }),
    );
    const saved = await this.knowledge.skills.save(
      administratorsOf(snapshot.tenant),
      skill.slug,
      (present) => ({ skill, visibility: present?.visibility ?? 'public', ...access }),
    );
    return { skill: summaryOf(saved.skill), outcome: saved.outcome };
  }

  async version(tenant: string, slug: string, wanted?: number): Promise<SkillVersion> {
    const [skill] = await this.knowledge.skills.tenantWide(tenant, slug);
    if (!skill) throw noSuchSkill(slug);
    const version = wanted ?? skill.version;
    const stored = await skillFiles(this.knowledge.sql, { id: skill.id, version });
    if (stored.length === 0) throw noSuchSkill(`${slug} of version ${version}`);
    const files = stored.map(({ content, ...file }) => ({
      ...file,
      content_base64: content.toString('base64'),
    }));
    return { skill: summaryOf(skill), version, files };
  }

  async remove(tenant: string, slug: string): Promise<RemovedKnowledge> {
    if (!(await this.knowledge.skills.remove(administratorsOf(tenant), slug)))
      throw noSuchSkill(slug);
    return { removed: 1 };
  }
}

/** Undefined when the upload says nothing of who may use the skill. */
function accessOf({
  visibility,
  grants,
}: SkillUpload): Pick<Skill, 'visibility' | 'grants'> | undefined {
  if (visibility === 'private' || (visibility === '' && grants.length > 0)) {
    return { visibility: 'private', grants };
  }
  if (visibility === '') return undefined;
  if (visibility === 'public' && grants.length === 0) return { visibility, grants };
  throw new Fault('bad_request', 'visibility must be private, or public without grants.');
}
