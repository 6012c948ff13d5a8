// Generated from proto/toolplane/internal/v1/diagnosis.proto.
import { operation, type Shape } from '#wire';

export interface ExamineRequest {
}
export const examineRequestShape: Shape<ExamineRequest> = {
  name: 'ExamineRequest',
  fields: [
  ],
};

export interface Examination {
  version: string;
  /** Equal for services that see the same workspace volume. Empty for one that uses none. */
  volume_id: string;
  findings: Finding[];
}
export const examinationShape: Shape<Examination> = {
  name: 'Examination',
  fields: [
    ['version', 'string'],
    ['volume_id', 'string'],
    ['findings', () => findingShape, 'list'],
  ],
};

export interface Finding {
  /** connections, versions, migrations, clocks, sandbox, volume or providers. */
  check: string;
  /** ok, warning or failed. */
  state: string;
  message: string;
  /** What to do about it. */
  advice: string;
  /** The services that found it. */
  services: string[];
}
export const findingShape: Shape<Finding> = {
  name: 'Finding',
  fields: [
    ['check', 'string'],
    ['state', 'string'],
    ['message', 'string'],
    ['advice', 'string'],
    ['services', 'string', 'list'],
  ],
};

export interface DiagnosisReport {
  findings: Finding[];
}
export const diagnosisReportShape: Shape<DiagnosisReport> = {
  name: 'DiagnosisReport',
  fields: [
    ['findings', () => findingShape, 'list'],
  ],
};

export const Diagnosis = {
  /** Checks what one replica stands on. The subject ends with the service's name. */
  examine: operation({
    subject: 'toolplane.internal.v1.diagnosis.examine',
    summary: "Checks what one replica stands on. The subject ends with the service's name.",
    owner: "*",
    reach: 'internal',
    nats: {"listeners":["tool-gateway","policy","secure-cli-exec","mcp-manager","media-workers","subagent-supervisor","team-board"],"address":["service"]},
    request: examineRequestShape,
    reply: examinationShape,
    routes: [],
  }),
};
