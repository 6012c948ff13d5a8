import { ApiPropertyOptional } from '@nestjs/swagger';
import { IsIn, IsOptional, IsString } from 'class-validator';
import { EXPORT_FORMATS, type ExportFormat } from '#journal';

export class VerifyQuery {
  @ApiPropertyOptional({ description: 'A head from earlier, which the chain must still hold.' })
  @IsOptional()
  @IsString()
  head?: string;

  @ApiPropertyOptional({ description: 'The next_page_token of the page before.' })
  @IsOptional()
  @IsString()
  page_token?: string;
}

export class AuditExportQuery {
  @ApiPropertyOptional({ enum: EXPORT_FORMATS, default: 'jsonl', type: String })
  @IsOptional()
  @IsIn(EXPORT_FORMATS)
  format?: ExportFormat;

  @ApiPropertyOptional({ description: 'Calls made at or after this time, in ISO form.' })
  @IsOptional()
  @IsString()
  since?: string;

  @ApiPropertyOptional({ description: 'Calls made before this time, in ISO form.' })
  @IsOptional()
  @IsString()
  until?: string;
}
