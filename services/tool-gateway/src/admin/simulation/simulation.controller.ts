import { Body, Param, Post } from '@nestjs/common';
import { type Actor, Fault, type SimulationPage, simulationPageShape } from '#contracts';
import { Acting, AdminController, Replies } from '../kit/index.ts';
import { packedSource } from '../routes/configuration.controller.ts';
import { SimulationBody } from './simulation.dto.ts';
import { Simulator } from './simulator.ts';

@AdminController('tenants/:tenant/simulate')
export class SimulationController {
  constructor(private readonly simulator: Simulator) {}

  @Post()
  @Replies(simulationPageShape, 'Replays past calls under a proposed configuration, page by page.')
  async simulate(
    @Acting() actor: Actor,
    @Param('tenant') tenant: string,
    @Body() body: SimulationBody,
  ): Promise<SimulationPage> {
    if (tenant === '') throw new Fault('bad_request', 'Name a tenant.');
    const packed = await packedSource(body);
    return this.simulator.page({ actor, tenant, packed, prune: body.prune ?? false }, body);
  }
}
