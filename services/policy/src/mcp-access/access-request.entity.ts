import { Column, Entity, PrimaryColumn } from 'typeorm';

@Entity('policy.mcp_access_requests')
export class AccessRequestRow {
  @PrimaryColumn('text') tenant!: string;
  @PrimaryColumn('text') id!: string;
  @Column('text') status!: string;
  @Column('text') wish!: string;
  @Column('text') sealed!: string;
}
