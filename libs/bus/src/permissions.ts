import { type Operation, OPERATIONS, SERVICE_NAMES, type ServiceName, subjectAt } from '#contracts';

/** The types of event stream that a service writes, and those of others that it reads. */
const STREAMS: Partial<Record<ServiceName, { writes: string[]; reads?: string[] }>> = {
  'tool-gateway': { writes: ['call', 'usage'], reads: ['mcp_server'] },
  policy: { writes: ['config', 'mcp_access'] },
  'mcp-manager': { writes: ['mcp_server'] },
  'subagent-supervisor': { writes: ['run', 'delivery', 'schedule'] },
  'team-board': { writes: ['task'], reads: ['run'] },
};

/** The gateway answers the public, asks hooks, and may call every other service. */
const GATEWAY = {
  publish: [
    'toolplane.internal.v1.>',
    'toolplane.hooks.>',
    'toolplane.spare.>',
    '$SRV.>',
    '$JS.API.INFO',
  ],
  subscribe: ['toolplane.v1.>'],
};

interface Permissions {
  publish: { allow: string[] };
  subscribe: { allow: string[] };
}

const streamOf = (type: string): string => `TOOLPLANE_${type.toUpperCase()}`;

const writing = (type: string): string[] => [
  `toolplane.events.*.${type}.*`,
  ...['INFO', 'CREATE', 'PURGE'].map((verb) => `$JS.API.STREAM.${verb}.${streamOf(type)}`),
];

const reading = (type: string): string[] => [
  `$JS.API.CONSUMER.CREATE.${streamOf(type)}.>`,
  `$JS.API.CONSUMER.MSG.NEXT.${streamOf(type)}.*`,
  `$JS.ACK.${streamOf(type)}.>`,
];

/** An owner has its operations' siblings too, so that a new one needs no new permission. */
function heardBy(service: ServiceName, operation: Operation): string[] {
  const { subject, owner, nats } = operation;
  if (owner !== service && !nats.listeners?.includes(service)) return [];
  if (owner === service && !nats.address) return [subject.replace(/\w+$/, '*')];
  return [subjectAt(operation, { service, replica: '*' })];
}

function permissionsOf(service: ServiceName): Permissions {
  const internal = OPERATIONS.filter(({ reach }) => reach === 'internal');
  const { writes = [], reads = [] } = STREAMS[service] ?? {};
  const more = service === 'tool-gateway' ? GATEWAY : { publish: [], subscribe: [] };
  const publish = [
    ...internal.filter(({ nats }) => nats.callers?.includes(service)).map(({ subject }) => subject),
    ...writes.flatMap(writing),
    ...reads.flatMap(reading),
    ...more.publish,
  ];
  const subscribe = [
    ...new Set(internal.flatMap((operation) => heardBy(service, operation))),
    `_INBOX.${service}.>`,
    ...['', `.${service}`, `.${service}.*`].map((scope) => `$SRV.*${scope}`),
    ...more.subscribe,
  ];
  return { publish: { allow: publish }, subscribe: { allow: subscribe } };
}

/** What each service's NATS login may do, from the operations' declarations in `proto/`. */
export const servicePermissions = (): Record<string, Permissions> =>
  Object.fromEntries(SERVICE_NAMES.toSorted().map((service) => [service, permissionsOf(service)]));
