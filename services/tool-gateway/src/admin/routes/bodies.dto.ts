import { ApiProperty, ApiPropertyOptional } from '@nestjs/swagger';
import {
  ArrayMaxSize,
  IsArray,
  IsBoolean,
  IsIn,
  IsInt,
  IsObject,
  IsOptional,
  IsString,
  Matches,
  Max,
  Min,
} from 'class-validator';
import { KEY_KINDS } from '#config';
import { REVISION_MAX } from '#contracts';

const AGENT_IDS_MAX = 1_000;

export class ApplyBody {
  @ApiPropertyOptional({
    description: 'The configuration. Give this, text or packed.',
    type: 'object',
    additionalProperties: true,
  })
  @IsOptional()
  @IsObject()
  document?: Record<string, unknown>;

  @ApiPropertyOptional({
    description: 'The configuration as YAML or JSON text, with no variables.',
  })
  @IsOptional()
  @IsString()
  text?: string;

  @ApiPropertyOptional({ description: 'JSON of { document, origins }, gzipped, in base64.' })
  @IsOptional()
  @IsString()
  packed?: string;

  @ApiPropertyOptional()
  @IsOptional()
  @IsBoolean()
  dry_run?: boolean;

  @ApiPropertyOptional({ description: 'Removes what the named tenants leave out.' })
  @IsOptional()
  @IsBoolean()
  prune?: boolean;

  @ApiPropertyOptional({ description: 'Applies only what differs from the last apply with it.' })
  @IsOptional()
  @IsBoolean()
  if_changed?: boolean;

  @ApiPropertyOptional({ description: 'Refuses if anything named has changed since.' })
  @IsOptional()
  @Max(REVISION_MAX)
  @Min(0)
  @IsInt()
  if_revision?: number;
}

export class RollbackBody {
  @ApiProperty()
  @Max(REVISION_MAX)
  @Min(0)
  @IsInt()
  revision!: number;

  @ApiPropertyOptional({ description: 'Left out: all that this key administers.' })
  @IsOptional()
  @IsString()
  tenant?: string;

  @ApiPropertyOptional()
  @IsOptional()
  @IsBoolean()
  dry_run?: boolean;

  @ApiPropertyOptional({ description: "A dry run's revision. Refuses after a later change." })
  @IsOptional()
  @Max(REVISION_MAX)
  @Min(0)
  @IsInt()
  if_revision?: number;
}

export class KeyBody {
  @ApiProperty({ description: 'Shown in history and in the journal.' })
  @Matches(/^[^\p{Cc}\p{Cs}]{1,100}$/u, { message: 'name must be 1 to 100 printable characters' })
  @IsString()
  name!: string;

  @ApiPropertyOptional({ enum: KEY_KINDS, default: 'agent' })
  @IsOptional()
  @IsIn(KEY_KINDS)
  @IsString()
  kind?: string;

  @ApiPropertyOptional({ description: 'Left out: every agent.', type: [String] })
  @IsOptional()
  @IsString({ each: true })
  @ArrayMaxSize(AGENT_IDS_MAX)
  @IsArray()
  agent_ids?: string[];
}

export class SecretBody {
  @ApiProperty({ writeOnly: true })
  @IsString()
  value!: string;
}
