import { ApiProperty, ApiPropertyOptional } from '@nestjs/swagger';
import { ArrayMaxSize, ArrayNotEmpty, IsArray, IsOptional, IsString } from 'class-validator';

const PROVIDERS_MAX = 100;

export class ProvidersQuery {
  @ApiPropertyOptional({ description: "Whose settings to apply. Left out, the tenant's own." })
  @IsOptional()
  @IsString()
  agent_id?: string;
}

export class ProviderTestBody extends ProvidersQuery {
  @ApiProperty({ type: [String], description: 'The providers to contact.' })
  @IsString({ each: true })
  @ArrayMaxSize(PROVIDERS_MAX)
  @ArrayNotEmpty()
  @IsArray()
  providers!: string[];
}
