import { ApiPropertyOptional, PickType } from '@nestjs/swagger';
import { IsOptional, IsString } from 'class-validator';
import { ApplyBody } from '../routes/bodies.dto.ts';

export class SimulationBody extends PickType(ApplyBody, ['document', 'text', 'packed', 'prune']) {
  @ApiPropertyOptional({ description: 'Calls made at or after this time, in ISO form.' })
  @IsOptional()
  @IsString()
  since?: string;

  @ApiPropertyOptional({ description: 'Calls made before this time, in ISO form.' })
  @IsOptional()
  @IsString()
  until?: string;

  @ApiPropertyOptional({ description: 'The next_page_token of the page before.' })
  @IsOptional()
  @IsString()
  page_token?: string;
}
