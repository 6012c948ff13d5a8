import { type Projection, saveRow } from '#event-store';
import { copiesIn } from '../files/media.ts';
import { deliveryDecider, type DeliveryState, isOpen } from './delivery.decider.ts';
import { DeliveryRow } from './delivery.entity.ts';

export const deliveryProjection: Projection<DeliveryState | undefined> = {
  decider: deliveryDecider,
  tables: ['supervisor.deliveries'],
  async save(tx, { tenant, id }, delivery) {
    if (!delivery) return;
    const { position, agent_id, channel, person, turn, files } = delivery.order;
    await saveRow(tx, DeliveryRow, {
      tenant,
      id,
      position,
      agent_id,
      channel,
      person,
      turn,
      files,
      state: delivery.state,
      is_open: isOpen(delivery),
      ready_at_ms: delivery.readyAtMs,
      due_at_ms: isOpen(delivery) ? delivery.dueAtMs : null,
      copies: copiesIn(delivery.parcel?.media ?? []),
    });
  },
};
