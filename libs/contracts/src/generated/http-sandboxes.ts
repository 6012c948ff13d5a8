// Generated from proto/toolplane/http/v1/sandboxes.proto.
import { operation, type Shape } from '#wire';
import { type SandboxSearch, sandboxSearchShape } from './internal-sandboxes.ts';
import { type SandboxList, sandboxListShape } from './internal-sandboxes.ts';
import { type SandboxReference, sandboxReferenceShape } from './internal-sandboxes.ts';
import { type SandboxStop, sandboxStopShape } from './internal-sandboxes.ts';

export const LiveSandboxes = {
  /** Lists the sandboxes that exist now, with their background processes. Busy ones come first. */
  list: operation({
    subject: 'toolplane.http.v1.live_sandboxes.list',
    summary: "Lists the sandboxes that exist now, with their background processes. Busy ones come first.",
    owner: "tool-gateway",
    reach: 'http',
    nats: {},
    request: sandboxSearchShape,
    reply: sandboxListShape,
    routes: [
      {"id":"LiveSandboxes_list","summary":"Lists the sandboxes that exist now, with their background processes. Busy ones come first.","method":"GET","path":"/v1/admin/tenants/{tenant}/sandboxes","keys":["admin","viewer","master"],"inputs":[{"name":"tenant","in":"path","field":"tenant","type":"string"},{"name":"agent_id","in":"query","field":"agent_id","type":"string"},{"name":"user_id","in":"query","field":"user_id","type":"string"}]},
    ],
  }),
  /** Ends a sandbox with all that runs in it, or one of its processes. The workspace's files stay. */
  stop: operation({
    subject: 'toolplane.http.v1.live_sandboxes.stop',
    summary: "Ends a sandbox with all that runs in it, or one of its processes. The workspace's files stay.",
    owner: "tool-gateway",
    reach: 'http',
    nats: {},
    request: sandboxReferenceShape,
    reply: sandboxStopShape,
    routes: [
      {"id":"LiveSandboxes_stop","summary":"Ends a sandbox with all that runs in it, or one of its processes. The workspace's files stay.","method":"POST","path":"/v1/admin/tenants/{tenant}/sandboxes/{id}/stop","keys":["admin","master"],"inputs":[{"name":"tenant","in":"path","field":"tenant","type":"string"},{"name":"id","in":"path","field":"id","type":"string"},{"name":"process_id","in":"body","field":"process_id","type":"string","description":"Only this process.","min":1}]},
    ],
  }),
};
