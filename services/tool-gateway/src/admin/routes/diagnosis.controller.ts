import { Get } from '@nestjs/common';
import { Bus } from '#bus';
import { type DiagnosisReport, diagnosisReportShape } from '#contracts';
import { surveyServices } from '#service';
import { AdminController, Admits, Replies } from '../kit/index.ts';

@Admits('master')
@AdminController('diagnosis')
export class DiagnosisController {
  constructor(private readonly bus: Bus) {}

  @Get()
  @Replies(diagnosisReportShape, 'Checks every service, as `toolplane doctor` does. Master only.')
  async get(): Promise<DiagnosisReport> {
    return { findings: await surveyServices(this.bus) };
  }
}
