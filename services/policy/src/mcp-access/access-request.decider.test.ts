import { it } from '@jest/globals';
import { specify } from '../../../../libs/event-store/src/testing/specify.ts';
import { accessRequestDecider } from './access-request.decider.ts';

const given = specify(accessRequestDecider);
const data = { server: 'wiki', scope: 'user', agent_id: '', tool_allow: ['read'] };
const requester = { user_id: 'ada', reason: 'For the report' };
const erased = { type: 'requested', data };
const requested = { ...erased, payload: requester };
const review = (status, tool_allow: string[] = []) => ({
  type: 'review',
  status,
  data: { tool_allow, reviewed_by: 'root' },
  note: 'Seen',
});
const reviewed = (type, tool_allow = ['read']) => ({
  type,
  data: { tool_allow, reviewed_by: 'root' },
  payload: { note: 'Seen' },
});

it('is filed once, with the user and their reason as its payload', () => {
  given([]).when({ type: 'request', data, requester }).thenEvents([requested]);
  given([requested]).when({ type: 'request', data, requester }).thenEvents([]);
});

it('is approved for the tools that it asks for, unless the reviewer names others', () => {
  given([requested])
    .when(review('approved'))
    .thenEvents([reviewed('approved')]);
  given([requested])
    .when(review('approved', ['list']))
    .thenEvents([reviewed('approved', ['list'])]);
});

it.each([
  ['approved', 'rejected'],
  ['rejected', 'approved'],
])('stays %s', (status, other) => {
  given([requested, reviewed(status)])
    .when(review(status))
    .thenEvents([]);
  given([requested, reviewed(status)])
    .when(review(other))
    .thenRefused('conflict', /already/);
});

it('can only be rejected once its user is erased', () => {
  given([erased])
    .when(review('approved'))
    .thenRefused('conflict', /erased/);
  given([erased])
    .when(review('rejected'))
    .thenEvents([reviewed('rejected')]);
});

it('cannot be reviewed before it is filed', () =>
  given([]).when(review('approved')).thenRefused('not_found'));
