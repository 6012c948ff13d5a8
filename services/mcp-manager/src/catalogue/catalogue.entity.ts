import { Column, Entity, PrimaryColumn } from 'typeorm';

@Entity('mcp.catalogues')
export class CatalogueRow {
  @PrimaryColumn('text') tenant!: string;
  @PrimaryColumn('text') server!: string;
  @Column('text', { array: true }) names!: string[];
  /** JSON. */
  @Column('text') tools!: string;
}
