import { ApiPropertyOptional } from '@nestjs/swagger';
import {
  IsIn,
  IsInt,
  IsISO8601,
  IsOptional,
  IsString,
  Matches,
  Max,
  MaxLength,
  Min,
} from 'class-validator';
import { ERROR_CODES } from '#contracts';
import { OUTCOME_GROUPS } from '#journal';
import { PageQuery } from '../kit/index.ts';
import { WAIT_MS_MAX } from '../../calls/call-outcomes.ts';

const STATES = ['running', 'awaiting_approval', 'finished'];
const OUTCOMES = ['ok', ...Object.keys(OUTCOME_GROUPS), ...ERROR_CODES];

export class CallQuery extends PageQuery {
  @ApiPropertyOptional()
  @IsOptional()
  @IsString()
  agent_id?: string;

  @ApiPropertyOptional()
  @IsOptional()
  @IsString()
  tool?: string;

  @ApiPropertyOptional({ enum: STATES })
  @IsOptional()
  @IsIn(STATES)
  state?: string;

  @ApiPropertyOptional({
    enum: OUTCOMES,
    description: '`error` is any outcome but `ok`. It is either `refused` or `failed`.',
  })
  @IsOptional()
  @IsIn(OUTCOMES)
  outcome?: string;

  @ApiPropertyOptional({ format: 'date-time', description: 'Calls that began then or later.' })
  @IsOptional()
  @Matches(/^\d{4}-\d\d-\d\d(T\d\d:\d\d[\d:.]*(Z|[+-]\d\d:?\d\d)?)?$/, {
    message: 'since must be a date or a time, such as 2026-01-05T09:00:00Z',
  })
  @IsISO8601({ strict: true })
  since?: string;

  @ApiPropertyOptional({ format: 'date-time', description: 'Calls that began before then.' })
  @IsOptional()
  @IsISO8601()
  until?: string;
}

export class CancelBody {
  @ApiPropertyOptional({ description: 'One call.' })
  @IsOptional()
  @IsString()
  call_id?: string;

  @ApiPropertyOptional({ description: 'Or every open call of this agent.' })
  @IsOptional()
  @IsString()
  agent_id?: string;
}

export class RulingBody {
  @ApiPropertyOptional({ description: 'Why it is rejected. The model is told.' })
  @IsOptional()
  @MaxLength(2_000)
  @IsString()
  reason?: string;

  @ApiPropertyOptional({ description: 'How long to wait for an approved call.', default: 0 })
  @IsOptional()
  @Max(WAIT_MS_MAX)
  @Min(0)
  @IsInt()
  wait_ms?: number;
}
