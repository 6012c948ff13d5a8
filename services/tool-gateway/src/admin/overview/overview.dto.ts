import { ApiPropertyOptional } from '@nestjs/swagger';
import { IsIn, IsOptional, IsString } from 'class-validator';
import { type RangeName, RANGES } from '#journal';

export class ActivityQuery {
  @ApiPropertyOptional({ enum: Object.keys(RANGES), default: '24h' })
  @IsOptional()
  @IsIn(Object.keys(RANGES))
  range?: RangeName;
}

export class CatalogueQuery {
  @ApiPropertyOptional({ description: "Adds this agent's own custom tools and MCP tools." })
  @IsOptional()
  @IsString()
  agent_id?: string;

  @ApiPropertyOptional({ description: "Adds the tools of this user's MCP servers." })
  @IsOptional()
  @IsString()
  user_id?: string;
}

export class DenyGroupsQuery {
  @ApiPropertyOptional({ description: "Counts this agent's own switches too." })
  @IsOptional()
  @IsString()
  agent_id?: string;
}
