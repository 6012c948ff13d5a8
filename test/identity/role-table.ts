export const ROLES = ['master', 'admin', 'viewer', 'approver', 'agent'] as const;
export type Role = (typeof ROLES)[number];

const MASTER: Role[] = ['master'];
const ADMINS: Role[] = ['master', 'admin'];
const READERS: Role[] = [...ADMINS, 'viewer'];
const LOOPS: Role[] = [...ADMINS, 'agent'];
const APPROVERS: Role[] = [...ADMINS, 'approver'];

const collection = (
  list: string,
  item: string,
  readers = READERS,
  writers = ADMINS,
): Record<string, Role[]> => ({
  [`GET ${list}`]: readers,
  [`GET ${list}/${item}`]: readers,
  [`PUT ${list}/${item}`]: writers,
  [`PATCH ${list}/${item}`]: writers,
  [`DELETE ${list}/${item}`]: writers,
});

const credentials = (of: string): Record<string, Role[]> => ({
  [`GET ${of}/credentials`]: READERS,
  [`PUT ${of}/credentials/{user}`]: ADMINS,
  [`DELETE ${of}/credentials/{user}`]: ADMINS,
});

/**
 * Who may use each operation. It is written apart from `proto/`, so that a slip there is caught.
 * `~` stands for `/v1/admin/tenants/{tenant}`.
 */
export const ROLE_TABLE: Record<string, readonly Role[]> = {
  'POST /mcp': LOOPS,
  'POST /v1/tools/list': LOOPS,
  'POST /v1/tools/call': LOOPS,
  'POST /v1/tools/batch': LOOPS,
  'POST /v1/tools/check': LOOPS,
  'POST /v1/calls/get': LOOPS,
  'POST /v1/calls/cancel': LOOPS,
  'POST /v1/calls/answer': LOOPS,
  'POST /v1/context/get': LOOPS,
  'POST /v1/runs/claim': LOOPS,
  'POST /v1/runs/begin': LOOPS,
  'POST /v1/runs/renew': LOOPS,
  'POST /v1/runs/finish': LOOPS,
  'POST /v1/runs/cancel': LOOPS,
  'POST /v1/deliveries/claim': LOOPS,
  'POST /v1/deliveries/ack': LOOPS,
  'POST /v1/sessions/append': LOOPS,
  'GET /v1/files/{path}': LOOPS,
  'PUT /v1/files/{path}': LOOPS,

  'GET /v1/admin/whoami': ROLES,
  'GET /v1/admin/status': READERS,
  'GET /v1/admin/diagnosis': MASTER,
  'POST /v1/admin/rekey': MASTER,
  'GET /v1/admin/platform': MASTER,
  'PUT /v1/admin/platform': MASTER,
  'PATCH /v1/admin/platform': MASTER,
  ...collection('/v1/admin/platform/settings', '{tool}', MASTER, MASTER),
  'POST /v1/admin/apply': ADMINS,
  'GET /v1/admin/export': READERS,
  'GET /v1/admin/history': READERS,
  'POST /v1/admin/rollback': ADMINS,
  'GET /v1/admin/tenants': READERS,

  'GET ~': READERS,
  'PUT ~': ADMINS,
  'PATCH ~': ADMINS,
  'DELETE ~': MASTER,
  ...collection('~/settings', '{tool}'),
  ...collection('~/agents', '{agent}'),
  ...collection('~/agents/{agent}/settings', '{tool}'),
  ...collection('~/rules', '{name}'),
  ...collection('~/hooks', '{name}'),
  ...collection('~/custom-tools', '{name}'),
  ...collection('~/secure-cli', '{name}'),
  ...credentials('~/secure-cli/{name}'),
  ...collection('~/mcp-servers', '{server}'),
  ...credentials('~/mcp-servers/{server}'),
  ...collection('~/mcp-servers/{server}/agent-grants', '{agent}'),
  ...collection('~/mcp-servers/{server}/user-grants', '{user}'),
  ...collection('~/teams', '{name}'),
  ...collection('~/links', '{source}/{target}'),
  'GET ~/agents/{agent}/explain': READERS,
  'POST ~/simulate': ADMINS,
  'GET ~/effective-settings': READERS,
  'GET ~/deny-groups': READERS,
  'GET ~/tools': READERS,
  'GET ~/provider-status': READERS,
  'POST ~/provider-status/test': ADMINS,

  'GET ~/keys': READERS,
  'POST ~/keys': ADMINS,
  'DELETE ~/keys/{id}': ADMINS,
  'GET ~/secrets': READERS,
  'GET ~/secrets/{name}': READERS,
  'PUT ~/secrets/{name}': ADMINS,
  'DELETE ~/secrets/{name}': ADMINS,

  'GET ~/activity': READERS,
  'GET ~/usage': READERS,
  'GET ~/calls': [...READERS, 'agent'],
  'GET ~/calls/{id}': [...READERS, 'agent'],
  'POST ~/calls/cancel': LOOPS,
  'GET ~/approvals': [...READERS, 'approver'],
  'POST ~/approvals/{call_id}/approve': APPROVERS,
  'POST ~/approvals/{call_id}/reject': APPROVERS,
  'GET ~/audit/verify': READERS,
  'GET ~/audit/head': READERS,
  'GET ~/audit/export': READERS,
  'GET ~/erasures': READERS,
  'POST ~/erasures': ADMINS,

  'GET ~/vault': READERS,
  'POST ~/vault': ADMINS,
  'POST ~/vault/remove': ADMINS,
  'POST ~/graph': ADMINS,
  'POST ~/graph/remove': ADMINS,
  'GET ~/skills': READERS,
  'POST ~/skills': ADMINS,
  'GET ~/skills/{slug}': READERS,
  'DELETE ~/skills/{slug}': ADMINS,

  'GET ~/mcp/servers': READERS,
  'POST ~/mcp/servers/{server}/refresh': ADMINS,
  'GET ~/mcp/servers/{server}/changes': READERS,
  'POST ~/mcp/servers/{server}/accept': ADMINS,
  'GET ~/mcp/sign-ins': READERS,
  'DELETE ~/mcp/servers/{server}/sign-ins/{user_id}': ADMINS,
  'GET ~/mcp/requests': READERS,
  'POST ~/mcp/requests': LOOPS,
  'GET ~/mcp/requests/{id}': [...READERS, 'agent'],
  'POST ~/mcp/requests/{id}/approve': ADMINS,
  'POST ~/mcp/requests/{id}/reject': ADMINS,

  'GET ~/runs': READERS,
  'GET ~/runs/{id}': READERS,
  'POST ~/runs/{id}/cancel': ADMINS,
  'GET ~/schedules': READERS,
  'GET ~/schedules/{id}': READERS,
  'POST ~/schedules/{id}/{action}': ADMINS,
  'GET ~/tasks': READERS,
  'GET ~/tasks/{id}': READERS,
  'POST ~/tasks/{id}/{action}': ADMINS,
};
