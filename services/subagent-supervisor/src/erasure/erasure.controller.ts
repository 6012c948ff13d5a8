import { Controller } from '@nestjs/common';
import { Handles } from '#bus';
import { type ErasedRuns, type EraseRunsRequest, Supervisor } from '#contracts';
import { UserEraser } from './user-eraser.ts';

@Controller()
export class ErasureController {
  constructor(private readonly eraser: UserEraser) {}

  @Handles(Supervisor.eraseUser)
  erase(request: EraseRunsRequest): Promise<ErasedRuns> {
    return this.eraser.erase(request);
  }
}
