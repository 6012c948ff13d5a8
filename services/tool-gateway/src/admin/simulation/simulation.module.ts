import { Module } from '@nestjs/common';
import { Database } from '#event-store';
import { provide, ServiceSettings } from '#service';
import { PolicyClient } from '../kit/index.ts';
import { Catalogue } from '../../calls/catalogue/catalogue.ts';
import { SimulationController } from './simulation.controller.ts';
import { Simulator } from './simulator.ts';

@Module({
  controllers: [SimulationController],
  providers: [provide(Simulator, [Database, PolicyClient, Catalogue, ServiceSettings])],
})
export class SimulationModule {}
