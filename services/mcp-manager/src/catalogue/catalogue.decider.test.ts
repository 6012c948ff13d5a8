import { expect, it } from '@jest/globals';
import { specify } from '../../../../libs/event-store/src/testing/specify.ts';
import { catalogueDecider } from './catalogue.decider.ts';

const given = specify(catalogueDecider);
const [first, second] = ['one', 'two'].map((digest) => ({
  description: digest,
  parameters: {},
  digest,
}));
const names = { tool: 'read', name: 'wiki__read' };
const offered = (definition) => ({ ...names, prefix: 'wiki', status: 'offered', definition });
const held = { ...offered(first), status: 'held', proposed: second };
const withdrawn = { ...offered(first), status: 'withdrawn' };
const announced = (tool) => ({ type: 'tools_announced', data: { tools: [tool] } });
const changed = (isHeld) => ({
  type: 'tool_changed',
  data: { ...names, fields: ['description'], digest: 'two', held: isHeld },
});
const report = (definition, rest = {}) => ({
  type: 'report',
  server: 'wiki',
  prefix: 'wiki',
  pin: true,
  definitions: new Map(definition ? [['read', definition]] : []),
  isComplete: true,
  otherServersNames: [],
  ...rest,
});
const accept = (digest) => ({ type: 'accept', tool: 'read', digest, actor: 'root' });
const known = announced(offered(first));

it('announces a tool once', () => {
  given([]).when(report(first)).thenEvents([known]);
  given([known]).when(report(first)).thenEvents([]);
});

it("gives a tool a name that no other server's has", () =>
  given([])
    .when(report(first, { otherServersNames: ['wiki__read'] }))
    .thenEvents([
      announced({ ...offered(first), name: expect.stringMatching(/^wiki__read_\w{8}$/) }),
    ]));

it('holds a change to a pinned tool, says so once, and lets any other through', () => {
  given([known])
    .when(report(second))
    .thenEvents([changed(true), announced(held)]);
  given([announced(held)])
    .when(report(second))
    .thenEvents([]);
  given([known])
    .when(report(second, { pin: false }))
    .thenEvents([changed(false), announced(offered(second))]);
});

it('accepts only the change that was reviewed', () => {
  const accepted = {
    type: 'change_accepted',
    data: { tool: 'read', digest: 'two', actor: 'root' },
  };
  given([announced(held)])
    .when(accept('two'))
    .thenEvents([accepted, announced(offered(second))]);
  given([announced(held)])
    .when(accept('three'))
    .thenRefused('conflict');
  given([known]).when(accept('two')).thenRefused('not_found');
});

it('withdraws what a complete listing leaves out, and keeps its pin', () => {
  given([known])
    .when(report(undefined, { isComplete: false }))
    .thenEvents([]);
  given([known])
    .when(report(undefined))
    .thenEvents([announced(withdrawn)]);
  given([announced(withdrawn)])
    .when(report(second))
    .thenEvents([changed(true), announced(held)]);
});

it('forgets a server with its pins', () => {
  const forgotten = { type: 'forgotten', data: {} };
  given([known]).when({ type: 'forget' }).thenEvents([forgotten]);
  given([known, forgotten]).when({ type: 'forget' }).thenEvents([]);
  given([known, forgotten])
    .when(report(second))
    .thenEvents([announced(offered(second))]);
});
