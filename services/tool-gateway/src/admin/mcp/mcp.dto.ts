import { ApiProperty, ApiPropertyOptional } from '@nestjs/swagger';
import { IsArray, IsIn, IsNotEmpty, IsOptional, IsString } from 'class-validator';
import { PageQuery } from '../kit/index.ts';

const STATUSES = ['pending', 'approved', 'rejected'];

export class McpRefreshBody {
  @ApiPropertyOptional({ description: "Connects with this user's credentials." })
  @IsOptional()
  @IsString()
  user_id?: string;
}

export class McpAcceptBody {
  @ApiPropertyOptional({ description: 'Left out, every held tool is accepted.' })
  @IsOptional()
  @IsString()
  tool?: string;

  @ApiPropertyOptional({ description: 'The digest of the definition that was reviewed.' })
  @IsOptional()
  @IsString()
  digest?: string;
}

class ToolsBody {
  @ApiPropertyOptional({ type: [String], description: "Only these, by the server's own names." })
  @IsOptional()
  @IsNotEmpty({ each: true })
  @IsString({ each: true })
  @IsArray()
  tool_allow?: string[];
}

export class McpAccessBody extends ToolsBody {
  @ApiProperty()
  @IsString()
  server!: string;

  @ApiPropertyOptional({ description: 'The user whom the grant is for.' })
  @IsOptional()
  @IsString()
  user_id?: string;

  @ApiPropertyOptional({ description: 'The agent that the grant is for, when there is no user.' })
  @IsOptional()
  @IsString()
  agent_id?: string;

  @ApiPropertyOptional()
  @IsOptional()
  @IsString()
  reason?: string;
}

export class McpReviewBody extends ToolsBody {
  @ApiPropertyOptional()
  @IsOptional()
  @IsString()
  note?: string;
}

export class McpAccessQuery extends PageQuery {
  @ApiPropertyOptional({ enum: STATUSES })
  @IsOptional()
  @IsIn(STATUSES)
  status?: string;
}
