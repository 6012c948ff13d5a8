import { it } from '@jest/globals';
import { specify } from '../../../../libs/event-store/src/testing/specify.ts';
import { scopeDecider } from './scope.decider.ts';

const given = specify(scopeDecider);
const changes = { changes: [], changes_omitted: 0 };
const by = { revision: 2 };
const document = { agents: {} };
const changed = (revision, suspended = false) => ({
  type: 'changed',
  data: { revision, suspended },
  payload: { ...changes, document },
});
const removed = { type: 'removed', data: by, payload: changes };
const change = { type: 'change', by, changes, document, suspended: false };

it('records the whole document, as a payload, with every change', () => {
  given([])
    .when(change)
    .thenEvents([changed(2)]);
  given([changed(1)])
    .when({ ...change, suspended: true })
    .thenEvents([changed(2, true)]);
});

it('is removed, and has its keys changed, while it exists', () => {
  const accessChanged = { ...removed, type: 'access_changed' };
  given([changed(1)])
    .when({ type: 'change_access', by, changes })
    .thenEvents([accessChanged]);
  given([changed(1), accessChanged])
    .when({ type: 'remove', by, changes })
    .thenEvents([removed]);
});

it.each(['remove', 'change_access'])('refuses to %s what does not exist', (type) => {
  given([]).when({ type, by, changes }).thenRefused('not_found');
  given([changed(1), removed])
    .when({ type, by, changes })
    .thenRefused('not_found');
});

it('may be created again after it was removed', () =>
  given([changed(1), removed])
    .when({ ...change, by: { revision: 3 } })
    .thenEvents([changed(3)]));
