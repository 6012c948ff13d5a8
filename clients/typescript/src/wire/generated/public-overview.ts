// Generated from proto/toolplane/v1/overview.proto.
import type { Shape } from '../shape.ts';

/** Finished calls, by when they began. */
export interface ActivityPoint {
  at: string;
  ok: number;
  failed: number;
  refused: number;
  /** Of the calls that ran and were not cancelled, to within a tenth. Missing when there is none. */
  p50_ms?: number;
  p95_ms?: number;
}
export const activityPointShape: Shape<ActivityPoint> = {
  name: 'ActivityPoint',
  fields: [
    ['at', 'string'],
    ['ok', 'uint'],
    ['failed', 'uint'],
    ['refused', 'uint'],
    ['p50_ms', 'number', 'optional'],
    ['p95_ms', 'number', 'optional'],
  ],
};

export interface ToolActivity {
  tool: string;
  ok: number;
  failed: number;
  refused: number;
}
export const toolActivityShape: Shape<ToolActivity> = {
  name: 'ToolActivity',
  fields: [
    ['tool', 'string'],
    ['ok', 'uint'],
    ['failed', 'uint'],
    ['refused', 'uint'],
  ],
};

export interface Activity {
  /** The time from one point to the next. */
  step_ms: number;
  points: ActivityPoint[];
  total: ActivityPoint;
  /** The busiest, first. */
  tools: ToolActivity[];
}
export const activityShape: Shape<Activity> = {
  name: 'Activity',
  fields: [
    ['step_ms', 'uint'],
    ['points', () => activityPointShape, 'list'],
    ['total', () => activityPointShape],
    ['tools', () => toolActivityShape, 'list'],
  ],
};

export interface ServicePresence {
  name: string;
  /** How many processes answered just now. */
  replicas: number;
  versions: string[];
}
export const servicePresenceShape: Shape<ServicePresence> = {
  name: 'ServicePresence',
  fields: [
    ['name', 'string'],
    ['replicas', 'uint'],
    ['versions', 'string', 'list'],
  ],
};

export interface InstallationStatus {
  services: ServicePresence[];
  /** Where a trace is shown, with {trace_id} in place of its id. Empty when it is not set. */
  trace_url: string;
}
export const installationStatusShape: Shape<InstallationStatus> = {
  name: 'InstallationStatus',
  fields: [
    ['services', () => servicePresenceShape, 'list'],
    ['trace_url', 'string'],
  ],
};

export interface CataloguedTool {
  name: string;
  description: string;
  parameters: Record<string, unknown>;
  capability: string;
  groups: string[];
  /** builtin, custom or mcp. */
  source: string;
}
export const cataloguedToolShape: Shape<CataloguedTool> = {
  name: 'CataloguedTool',
  fields: [
    ['name', 'string'],
    ['description', 'string'],
    ['parameters', 'object'],
    ['capability', 'string'],
    ['groups', 'string', 'list'],
    ['source', 'string'],
  ],
};

export interface CataloguedTools {
  items: CataloguedTool[];
}
export const cataloguedToolsShape: Shape<CataloguedTools> = {
  name: 'CataloguedTools',
  fields: [
    ['items', () => cataloguedToolShape, 'list'],
  ],
};

export interface DenyGroupState {
  group: string;
  denied: boolean;
  /** Whose switch is in force: agent, tenant, platform or default. */
  tier: string;
}
export const denyGroupStateShape: Shape<DenyGroupState> = {
  name: 'DenyGroupState',
  fields: [
    ['group', 'string'],
    ['denied', 'bool'],
    ['tier', 'string'],
  ],
};

export interface DenyGroupStates {
  items: DenyGroupState[];
}
export const denyGroupStatesShape: Shape<DenyGroupStates> = {
  name: 'DenyGroupStates',
  fields: [
    ['items', () => denyGroupStateShape, 'list'],
  ],
};
