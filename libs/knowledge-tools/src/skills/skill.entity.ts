import { Column, Entity, PrimaryColumn, Unique } from 'typeorm';

export type Visibility = 'private' | 'public';

@Entity('knowledge.skills')
@Unique(['tenant', 'owner_agent', 'owner_user', 'slug'])
export class Skill {
  @PrimaryColumn('bigint') id!: number;
  @Column('text') tenant!: string;
  @Column('text') slug!: string;
  @Column('text') owner_agent!: string;
  @Column('text') owner_user!: string;
  @Column('text') visibility!: Visibility;
  /** The agents that may use an administrator's private skill. */
  @Column('text', { array: true }) grants!: string[];
  @Column('text') name!: string;
  @Column('text') description!: string;
  @Column('int') version!: number;
  @Column('text') digest!: string;
}

@Entity('knowledge.skill_files')
export class SkillFileRow {
  @PrimaryColumn('bigint') skill_id!: number;
  @PrimaryColumn('int') version!: number;
  @PrimaryColumn('text') path!: string;
  @Column('boolean') executable!: boolean;
  @Column('bytea') content!: Buffer;
}

@Entity('knowledge.skill_copies')
export class SkillCopyRow {
  @PrimaryColumn('text') folder!: string;
  @PrimaryColumn('text') slug!: string;
  @Column('text') tenant!: string;
  @Column('text', { name: 'agent_id' }) agent!: string;
  @Column('text', { name: 'user_id' }) user!: string;
  @Column('text') digest!: string;
}
