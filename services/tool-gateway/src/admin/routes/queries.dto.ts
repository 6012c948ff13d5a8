import { ApiPropertyOptional } from '@nestjs/swagger';
import { IsInt, IsOptional, IsString, Max, Min } from 'class-validator';
import { REVISION_MAX } from '#contracts';
import { PageQuery } from '../kit/index.ts';

export class TenantQuery {
  @ApiPropertyOptional({ description: 'Left out: all that this key administers.' })
  @IsOptional()
  @IsString()
  tenant?: string;
}

export class HistoryQuery extends PageQuery {
  @ApiPropertyOptional({ description: 'Left out: all that this key administers.' })
  @IsOptional()
  @IsString()
  tenant?: string;
}

export class AgentQuery {
  @ApiPropertyOptional({ description: 'Left out: what an agent with no settings of its own gets.' })
  @IsOptional()
  @IsString()
  agent_id?: string;
}

export class RemovalQuery {
  @ApiPropertyOptional({ description: 'Refuses if its tenant has changed since this revision.' })
  @IsOptional()
  @Max(REVISION_MAX)
  @Min(0)
  @IsInt()
  if_revision?: number;
}

export class HostQuery {
  @ApiPropertyOptional({ description: 'Left out: the credentials for every host.' })
  @IsOptional()
  @IsString()
  host_scope?: string;
}

export class ExplainQuery {
  @ApiPropertyOptional({ description: 'Left out: every tool.' })
  @IsOptional()
  @IsString()
  tool?: string;

  @ApiPropertyOptional()
  @IsOptional()
  @IsString()
  provider?: string;

  @ApiPropertyOptional()
  @IsOptional()
  @IsString()
  group_id?: string;

  @ApiPropertyOptional()
  @IsOptional()
  @IsString()
  channel?: string;

  @ApiPropertyOptional()
  @IsOptional()
  @IsString()
  user_id?: string;
}
