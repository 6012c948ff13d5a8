// Generated from proto/toolplane/internal/v1/sandboxes.proto.
import { operation, type Shape } from '#wire';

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
};
