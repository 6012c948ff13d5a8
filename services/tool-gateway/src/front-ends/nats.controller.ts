import { Controller } from '@nestjs/common';
import { Ctx, Payload } from '@nestjs/microservices';
import { type Envelope, HandlesUnread } from '#bus';
import { type Operation, OPERATIONS } from '#contracts';
import { PublicOperations } from './public-operations.ts';

@Controller()
export class NatsController {
  constructor(private readonly operations: PublicOperations) {}

  @HandlesUnread(OPERATIONS.filter(({ reach }) => reach === 'public'))
  async answer(@Payload() envelope: Envelope, @Ctx() operation: Operation): Promise<unknown> {
    return (await this.operations.answer(operation, envelope)).reply;
  }
}
