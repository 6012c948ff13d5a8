import { ApiPropertyOptional } from '@nestjs/swagger';
import { IsInt, IsOptional, IsString, Max, Min } from 'class-validator';

export class PageQuery {
  @ApiPropertyOptional({ description: 'The next_page_token of the page before.' })
  @IsOptional()
  @IsString()
  page_token?: string;

  @ApiPropertyOptional({ default: 100, maximum: 500 })
  @IsOptional()
  @Max(500)
  @Min(1)
  @IsInt()
  page_size?: number;
}
