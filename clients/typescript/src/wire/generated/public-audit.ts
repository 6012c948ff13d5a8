// Generated from proto/toolplane/v1/audit.proto.
import type { Shape } from '../shape.ts';

export interface SimulatedExample {
  record_id: string;
  call_id: string;
  at: string;
  /** JSON, scrubbed and cut short. */
  args: string;
  reason: string;
}
export const simulatedExampleShape: Shape<SimulatedExample> = {
  name: 'SimulatedExample',
  fields: [
    ['record_id', 'string'],
    ['call_id', 'string'],
    ['at', 'string'],
    ['args', 'string'],
    ['reason', 'string'],
  ],
};

/** The calls of one agent to one tool whose verdict would change in the same way. */
export interface SimulatedChange {
  agent_id: string;
  tool: string;
  /** allow, ask or deny: as recorded, and as it would be. */
  before: string;
  after: string;
  calls: number;
  examples: SimulatedExample[];
}
export const simulatedChangeShape: Shape<SimulatedChange> = {
  name: 'SimulatedChange',
  fields: [
    ['agent_id', 'string'],
    ['tool', 'string'],
    ['before', 'string'],
    ['after', 'string'],
    ['calls', 'uint'],
    ['examples', () => simulatedExampleShape, 'list'],
  ],
};

/** Each call is counted in `calls` and in one of the others. */
export interface SimulationCounts {
  calls: number;
  unchanged: number;
  newly_denied: number;
  newly_allowed: number;
  newly_held: number;
  /** The verdict may depend on arguments that were scrubbed, or of which only an excerpt was kept. */
  redacted: number;
  erased: number;
  /** Refused before policy was asked, such as for an unknown tool. */
  never_judged: number;
}
export const simulationCountsShape: Shape<SimulationCounts> = {
  name: 'SimulationCounts',
  fields: [
    ['calls', 'uint'],
    ['unchanged', 'uint'],
    ['newly_denied', 'uint'],
    ['newly_allowed', 'uint'],
    ['newly_held', 'uint'],
    ['redacted', 'uint'],
    ['erased', 'uint'],
    ['never_judged', 'uint'],
  ],
};

/** Add up the pages to get the whole. */
export interface SimulationPage {
  counts: SimulationCounts;
  changes: SimulatedChange[];
  warnings: string[];
  /** About how many calls all pages hold. Only on the first. */
  calls_expected?: number;
  next_page_token: string;
}
export const simulationPageShape: Shape<SimulationPage> = {
  name: 'SimulationPage',
  fields: [
    ['counts', () => simulationCountsShape],
    ['changes', () => simulatedChangeShape, 'list'],
    ['warnings', 'string', 'list'],
    ['calls_expected', 'uint', 'optional'],
    ['next_page_token', 'string'],
  ],
};

export interface AuditFinding {
  /** changed, removed, inserted, broken_chain or head_missing. */
  kind: string;
  /** Empty for a finding about the chain itself. */
  record_id: string;
  detail: string;
}
export const auditFindingShape: Shape<AuditFinding> = {
  name: 'AuditFinding',
  fields: [
    ['kind', 'string'],
    ['record_id', 'string'],
    ['detail', 'string'],
  ],
};

export interface AuditCounts {
  seals: number;
  /** Sealed events that are as they were written. */
  verified: number;
  /** Those of them whose payload an erasure removed. */
  erased: number;
  /** Events that wait for their seal. */
  unsealed: number;
  findings: number;
}
export const auditCountsShape: Shape<AuditCounts> = {
  name: 'AuditCounts',
  fields: [
    ['seals', 'uint'],
    ['verified', 'uint'],
    ['erased', 'uint'],
    ['unsealed', 'uint'],
    ['findings', 'uint'],
  ],
};

/** The journal is intact if no page, up to the last, has a finding. */
export interface AuditPage {
  counts: AuditCounts;
  /** The first few of this page. */
  findings: AuditFinding[];
  /** The last seal that was checked. Empty on a page that checked none. */
  head: string;
  /** Retention has dropped the calls made before this time. Empty if it has dropped none. */
  pruned_before: string;
  notes: string[];
  next_page_token: string;
}
export const auditPageShape: Shape<AuditPage> = {
  name: 'AuditPage',
  fields: [
    ['counts', () => auditCountsShape],
    ['findings', () => auditFindingShape, 'list'],
    ['head', 'string'],
    ['pruned_before', 'string'],
    ['notes', 'string', 'list'],
    ['next_page_token', 'string'],
  ],
};

export interface AuditHead {
  /** Empty while nothing is sealed. */
  head: string;
}
export const auditHeadShape: Shape<AuditHead> = {
  name: 'AuditHead',
  fields: [
    ['head', 'string'],
  ],
};

export interface ErasedPart {
  what: string;
  /** Missing where the store does not count. */
  count?: number;
}
export const erasedPartShape: Shape<ErasedPart> = {
  name: 'ErasedPart',
  fields: [
    ['what', 'string'],
    ['count', 'uint', 'optional'],
  ],
};

export interface Erasure {
  id: string;
  at: string;
  /** The name and id of the key that asked. */
  by: string;
  key_id: string;
  complete: boolean;
  removed: ErasedPart[];
}
export const erasureShape: Shape<Erasure> = {
  name: 'Erasure',
  fields: [
    ['id', 'string'],
    ['at', 'string'],
    ['by', 'string'],
    ['key_id', 'string'],
    ['complete', 'bool'],
    ['removed', () => erasedPartShape, 'list'],
  ],
};

export interface ErasurePage {
  items: Erasure[];
  next_page_token: string;
}
export const erasurePageShape: Shape<ErasurePage> = {
  name: 'ErasurePage',
  fields: [
    ['items', () => erasureShape, 'list'],
    ['next_page_token', 'string'],
  ],
};
