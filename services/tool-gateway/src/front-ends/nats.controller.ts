import { Controller } from '@nestjs/common';
import { type EnvelopeHandler, HandlesUnread } from '#bus';
import { type Operation, OPERATIONS } from '#contracts';
import { PublicOperations } from './public-operations.ts';

@Controller()
export class NatsController {
  constructor(private readonly operations: PublicOperations) {}

  @HandlesUnread(OPERATIONS.filter(({ reach }) => reach === 'public'))
  answererOf(operation: Operation): EnvelopeHandler {
    return (envelope) => this.operations.answer(operation, envelope);
  }
}
