import { Column, Entity, PrimaryColumn } from 'typeorm';

@Entity('policy.secrets')
export class SecretRow {
  @PrimaryColumn('text') scope!: string;
  @PrimaryColumn('text') path!: string;
  @Column('text') sealed!: string;
}
