import { Controller } from '@nestjs/common';
import { Handles } from '#bus';
import {
  type AckedDelivery,
  type AdapterClaim,
  type AdapterOffer,
  type CopyIds,
  type NamedCopies,
  type TaskAttachment,
  type DeliveryOffer,
  Loop,
  type Media,
  type MediaOffer,
  type ScopedDeliveryAck,
  type ScopedDeliveryClaim,
  Supervisor,
} from '#contracts';
import { DeliveryDispatcher } from './delivery-dispatcher.ts';
import { MediaIntake } from './media-intake.ts';

@Controller()
export class DeliveryController {
  constructor(
    private readonly dispatcher: DeliveryDispatcher,
    private readonly media: MediaIntake,
  ) {}

  @Handles(Loop.claimDelivery)
  claim({ scope, request }: ScopedDeliveryClaim): Promise<DeliveryOffer> {
    return this.dispatcher.claim(scope, request);
  }

  @Handles(Loop.ackDelivery)
  ack({ scope, request }: ScopedDeliveryAck): Promise<AckedDelivery> {
    return this.dispatcher.ack(scope, request);
  }

  @Handles(Loop.returnDelivery)
  giveBack({ scope, request }: ScopedDeliveryAck): Promise<void> {
    return this.dispatcher.giveBack(scope, request);
  }

  @Handles(Supervisor.keepAttachment)
  keepAttachment(attachment: TaskAttachment): Promise<Media> {
    return this.media.keepAttachment(attachment);
  }

  @Handles(Supervisor.findCopies)
  async findCopies(copies: CopyIds): Promise<NamedCopies> {
    return { items: await this.media.findCopies(copies) };
  }

  @Handles(Supervisor.claimForAdapter)
  claimForAdapter(claim: AdapterClaim): Promise<AdapterOffer> {
    return this.dispatcher.claimForAdapter(claim);
  }

  @Handles(Supervisor.offerMedia)
  offerMedia(offer: MediaOffer): Promise<void> {
    return this.media.take(offer);
  }
}
