import { Column, Entity, PrimaryColumn } from 'typeorm';

@Entity('gateway.mcp_tools')
export class McpToolRow {
  @PrimaryColumn('text') tenant!: string;
  @PrimaryColumn('text') server!: string;
  @PrimaryColumn('text') tool!: string;
  @Column('int') version!: number;
  /** JSON. Null once the tool is withdrawn. */
  @Column('text', { nullable: true }) announced!: string | null;
}

@Entity('gateway.mcp_found_tools')
export class FoundToolsRow {
  @PrimaryColumn('text') finder!: string;
  @Column('text', { array: true }) names!: string[];
  @Column('timestamptz') at!: Date;
}
