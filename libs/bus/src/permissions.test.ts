import { expect, it } from '@jest/globals';
import { OPERATIONS, SERVICE_NAMES, subjectAt } from '#contracts';
import { servicePermissions } from './permissions.ts';

const matches = (pattern: string, subject: string) =>
  new RegExp(
    `^${pattern.replace(/[.$]/g, '\\$&').replaceAll('*', '[^.]+').replace('>', '.+')}$`,
  ).test(subject);
const whoMay = (verb: 'publish' | 'subscribe', subject: string) =>
  Object.entries(servicePermissions())
    .filter(([, permissions]) => permissions[verb].allow.some((one) => matches(one, subject)))
    .map(([service]) => service);

it('lets some service answer every internal subject, when each has its own login', () => {
  const unanswered = OPERATIONS.filter(({ reach }) => reach === 'internal').filter((operation) =>
    SERVICE_NAMES.every(
      (service) =>
        !whoMay('subscribe', subjectAt(operation, { service, replica: 'r1' })).includes(service),
    ),
  );
  expect(unanswered).toEqual([]);
  expect(Object.keys(servicePermissions())).toEqual(SERVICE_NAMES.toSorted());
});

it.each([
  ['publish', 'admin.export', ['tool-gateway']],
  ['publish', 'host.run.secure-cli-exec', ['tool-gateway']],
  ['publish', 'policy.get_credentials', ['secure-cli-exec', 'tool-gateway']],
  ['publish', 'policy.get_mcp_credentials', ['mcp-manager', 'tool-gateway']],
  ['publish', 'policy.get_secrets', ['tool-gateway']],
  ['publish', 'policy.get_mcp_secrets', ['mcp-manager', 'tool-gateway']],
  ['publish', 'policy.get_provider_secrets', ['media-workers', 'tool-gateway']],
  ['publish', 'policy.get_data_key', ['subagent-supervisor', 'team-board', 'tool-gateway']],
  ['publish', 'removals.get_removed_key', ['mcp-manager', 'tool-gateway']],
  ['subscribe', 'policy.get_secrets', ['policy']],
  ['subscribe', 'host.run.mcp-manager', ['mcp-manager']],
  ['subscribe', 'host.follow.team-board.r1', ['team-board']],
  ['subscribe', 'host.run.policy', []],
] as const)('gives the right to %s on %s to %j alone', (verb, subject, services) => {
  expect(whoMay(verb, `toolplane.internal.v1.${subject}`)).toEqual(services);
});
