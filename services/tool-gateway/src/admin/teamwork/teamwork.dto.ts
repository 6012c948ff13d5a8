import { ApiPropertyOptional } from '@nestjs/swagger';
import { IsInt, IsOptional, IsString, Max, Min } from 'class-validator';
import { PageQuery } from '../kit/index.ts';

export class TasksQuery extends PageQuery {
  @ApiPropertyOptional()
  @IsOptional()
  @IsString()
  team?: string;

  @ApiPropertyOptional({ description: 'A status, or active for all that are unfinished.' })
  @IsOptional()
  @IsString()
  status?: string;

  @ApiPropertyOptional({ description: "An agent's id." })
  @IsOptional()
  @IsString()
  owner?: string;

  @ApiPropertyOptional({ description: 'Words that must all occur in the task.' })
  @IsOptional()
  @IsString()
  query?: string;
}

export class TaskQuery {
  @ApiPropertyOptional({ description: 'The history starts after this version.' })
  @IsOptional()
  @Max(1_000_000)
  @Min(0)
  @IsInt()
  after_version?: number;
}

export class TaskSteering {
  @ApiPropertyOptional({ description: 'For assign.' })
  @IsOptional()
  @IsString()
  assignee?: string;

  @ApiPropertyOptional({ description: 'The reason, for reject and cancel.' })
  @IsOptional()
  @IsString()
  text?: string;
}

export class SchedulesQuery extends PageQuery {
  @ApiPropertyOptional()
  @IsOptional()
  @IsString()
  agent_id?: string;

  @ApiPropertyOptional({ enum: ['cron', 'heartbeat'] })
  @IsOptional()
  @IsString()
  kind?: string;
}
