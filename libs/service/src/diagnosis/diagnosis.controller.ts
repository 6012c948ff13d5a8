import { Controller, type Type } from '@nestjs/common';
import { ModuleRef } from '@nestjs/core';
import { Handles } from '#bus';
import { Diagnosis, type Examination } from '#contracts';
import { Infrastructure } from '../infrastructure.ts';
import { examine } from './examination.ts';
import type { Diagnostician } from './finding.ts';

@Controller()
export class DiagnosisController {
  constructor(
    private readonly infrastructure: Infrastructure,
    private readonly modules: ModuleRef,
  ) {}

  @Handles(Diagnosis.examine)
  examine(): Promise<Examination> {
    const own = this.infrastructure.definition.diagnostician as Type<Diagnostician> | undefined;
    return examine(this.infrastructure, own && this.modules.get(own, { strict: false }));
  }
}
