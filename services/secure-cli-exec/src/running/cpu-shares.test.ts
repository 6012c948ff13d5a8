import { expect, it } from '@jest/globals';
import { paces } from './cpu-shares.ts';

const user = (tenant: string, sandbox: string, used: number, cpusMax = Infinity) => ({
  tenant,
  sandbox,
  used,
  cpusMax,
});
const pacesOf = (...users: ReturnType<typeof user>[]) => {
  const found = paces(4, users);
  return users.map((each) => found.get(each));
};

it('leaves a tenant that is alone, or whose neighbours are idle, to the kernel', () => {
  expect(pacesOf(user('a', '1', 4), user('b', '2', 0))[0]).toBe(Infinity);
});

it('gives a tenant with many busy sandboxes no more than one with a single', () => {
  const crowd = ['1', '2', '3', '4'].map((name) => user('a', name, 0.75));
  expect(pacesOf(...crowd, user('b', '5', 1))).toEqual([0.5, 0.5, 0.5, 0.5, 2]);
});

it('lends what a neighbour does not use, but leaves it room to grow', () => {
  expect(pacesOf(user('a', '1', 3.75), user('b', '2', 0.25))).toEqual([3.5, 2]);
});

it("divides a sandbox's cpus among its busy commands", () => {
  expect(pacesOf(user('a', '1', 1, 0.5), user('a', '1', 1, 0.5))).toEqual([0.25, 0.25]);
});
