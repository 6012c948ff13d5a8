// The same accounts as the chart's templates/_nats.tpl, which a test holds it to.

/** Longer than any wait: without it, NATS forgets a reply's way back across accounts. */
const REPLY_WINDOW = '5m';
const ONE_REPLY = { max: 1, expires: REPLY_WINDOW };
const SERVICES = 'TOOLPLANE';

const accountOf = (tenant) => `TOOLPLANE_TENANT_${tenant}`;
const internal = (subject) => `toolplane.internal.v1.${subject}`;
const streamOf = (type) => `TOOLPLANE_${type.toUpperCase()}`;

const writing = (type) => [
  `toolplane.events.*.${type}.*`,
  `$JS.API.STREAM.INFO.${streamOf(type)}`,
  `$JS.API.STREAM.CREATE.${streamOf(type)}`,
  `$JS.API.STREAM.PURGE.${streamOf(type)}`,
];

const reading = (type) => [
  `$JS.API.CONSUMER.CREATE.${streamOf(type)}.>`,
  `$JS.API.CONSUMER.MSG.NEXT.${streamOf(type)}.*`,
  `$JS.ACK.${streamOf(type)}.>`,
];

function permissionsOf(service, rights) {
  const { requests, answers, writes = [], reads = [], publish = [], subscribe = [] } = rights;
  const streams = [...writes.flatMap(writing), ...reads.flatMap(reading)];
  const heard = [...answers, `diagnosis.examine.${service}`];
  const own = [`_INBOX.${service}.>`, '$SRV.*', `$SRV.*.${service}`, `$SRV.*.${service}.*`];
  return {
    publish: { allow: [...requests.map(internal), ...streams, ...publish] },
    subscribe: { allow: [...heard.map(internal), ...own, ...subscribe] },
    allow_responses: ONE_REPLY,
  };
}

function tenantAccount(tenant, passwordOf) {
  const user = `tenant-${tenant}`;
  const events = `toolplane.events.${tenant}.>`;
  const hooks = `toolplane.hooks.${tenant}.>`;
  const permissions = {
    publish: { allow: ['toolplane.v1.>'] },
    subscribe: { allow: ['_INBOX.>', events, hooks] },
    allow_responses: ONE_REPLY,
  };
  return {
    users: [{ user, password: passwordOf(user), permissions }],
    exports: [{ service: hooks, response_threshold: REPLY_WINDOW, accounts: [SERVICES] }],
    imports: [
      { service: { account: SERVICES, subject: 'toolplane.v1.>' } },
      { stream: { account: SERVICES, subject: events } },
    ],
  };
}

export function natsAccounts(permissions, tenants, passwordOf) {
  const services = {
    jetstream: 'enabled',
    users: Object.keys(permissions)
      .sort()
      .map((user) => ({
        user,
        password: passwordOf(user),
        permissions: permissionsOf(user, permissions[user]),
      })),
    exports: [
      {
        service: 'toolplane.v1.>',
        response_threshold: REPLY_WINDOW,
        accounts: tenants.map(accountOf),
      },
      ...tenants.map((tenant) => ({
        stream: `toolplane.events.${tenant}.>`,
        accounts: [accountOf(tenant)],
      })),
    ],
    imports: tenants.map((tenant) => ({
      service: { account: accountOf(tenant), subject: `toolplane.hooks.${tenant}.>` },
    })),
  };
  const others = tenants.map((tenant) => [accountOf(tenant), tenantAccount(tenant, passwordOf)]);
  return { [SERVICES]: services, ...Object.fromEntries(others) };
}
