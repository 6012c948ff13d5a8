import { ApiProperty } from '@nestjs/swagger';
import { IsString } from 'class-validator';

/** In the body, because proxies log URLs. */
export class ErasureBody {
  @ApiProperty({ description: 'As in the context of calls.' })
  @IsString()
  user_id!: string;
}
