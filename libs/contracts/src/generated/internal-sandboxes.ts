// Generated from proto/toolplane/internal/v1/sandboxes.proto.
import { operation, type Shape } from '#wire';

export interface SandboxSearch {
  tenant: string;
  agent_id?: string;
  user_id?: string;
}
export const sandboxSearchShape: Shape<SandboxSearch> = {
  name: 'SandboxSearch',
  fields: [
    ['tenant', 'string'],
    ['agent_id', 'string', 'optional'],
    ['user_id', 'string', 'optional'],
  ],
};

export interface SandboxProcess {
  id: string;
  /** The call that started it. */
  record_id: string;
  started_at: string;
  /** The start of it, from the journal, and so scrubbed. Empty once that no longer holds it. */
  command: string;
  /** running, exited, stopped or failed. */
  state: string;
  pid?: number;
  exit_code?: number;
  /** Why it was stopped. */
  stop_cause: string;
}
export const sandboxProcessShape: Shape<SandboxProcess> = {
  name: 'SandboxProcess',
  fields: [
    ['id', 'string'],
    ['record_id', 'string'],
    ['started_at', 'string'],
    ['command', 'string'],
    ['state', 'string'],
    ['pid', 'uint', 'optional'],
    ['exit_code', 'uint', 'optional'],
    ['stop_cause', 'string'],
  ],
};

export interface LiveSandbox {
  id: string;
  agent_id: string;
  user_id: string;
  replica: string;
  started_at: string;
  used_at: string;
  /** The calls that are using it now. */
  running_calls: number;
  /** With the last few that have ended. */
  processes: SandboxProcess[];
}
export const liveSandboxShape: Shape<LiveSandbox> = {
  name: 'LiveSandbox',
  fields: [
    ['id', 'string'],
    ['agent_id', 'string'],
    ['user_id', 'string'],
    ['replica', 'string'],
    ['started_at', 'string'],
    ['used_at', 'string'],
    ['running_calls', 'uint'],
    ['processes', () => sandboxProcessShape, 'list'],
  ],
};

export interface SandboxList {
  /** At most 200. */
  items: LiveSandbox[];
  /** Of all that match. */
  count: number;
  /** Says so if a replica's sandboxes are missing. */
  warnings: string[];
}
export const sandboxListShape: Shape<SandboxList> = {
  name: 'SandboxList',
  fields: [
    ['items', () => liveSandboxShape, 'list'],
    ['count', 'uint'],
    ['warnings', 'string', 'list'],
  ],
};

export interface SandboxReference {
  tenant: string;
  id: string;
  /** Only this process. */
  process_id?: string;
}
export const sandboxReferenceShape: Shape<SandboxReference> = {
  name: 'SandboxReference',
  fields: [
    ['tenant', 'string'],
    ['id', 'string'],
    ['process_id', 'string', 'optional'],
  ],
};

export interface SandboxStop {
  /** False if it had ended already. */
  stopped: boolean;
}
export const sandboxStopShape: Shape<SandboxStop> = {
  name: 'SandboxStop',
  fields: [
    ['stopped', 'bool'],
  ],
};

export interface EndSandboxesRequest {
  tenant: string;
  /** Without it, all of the tenant's. */
  user_id?: string;
}
export const endSandboxesRequestShape: Shape<EndSandboxesRequest> = {
  name: 'EndSandboxesRequest',
  fields: [
    ['tenant', 'string'],
    ['user_id', 'string', 'optional'],
  ],
};

export interface EndedSandboxes {
  count: number;
}
export const endedSandboxesShape: Shape<EndedSandboxes> = {
  name: 'EndedSandboxes',
  fields: [
    ['count', 'uint'],
  ],
};

export const Sandboxes = {
  /** Ends them, and answers once their processes and temporary files are gone. */
  end: operation({
    subject: 'toolplane.internal.v1.sandboxes.end',
    summary: "Ends them, and answers once their processes and temporary files are gone.",
    owner: "secure-cli-exec",
    reach: 'internal',
    nats: {"address":["replica"]},
    request: endSandboxesRequestShape,
    reply: endedSandboxesShape,
    routes: [],
  }),
  list: operation({
    subject: 'toolplane.internal.v1.sandboxes.list',
    summary: "",
    owner: "secure-cli-exec",
    reach: 'internal',
    nats: {"address":["replica"]},
    request: sandboxSearchShape,
    reply: sandboxListShape,
    routes: [],
  }),
  /** Answers once it has ended. */
  stop: operation({
    subject: 'toolplane.internal.v1.sandboxes.stop',
    summary: "Answers once it has ended.",
    owner: "secure-cli-exec",
    reach: 'internal',
    nats: {"address":["replica"]},
    request: sandboxReferenceShape,
    reply: sandboxStopShape,
    routes: [],
  }),
};
