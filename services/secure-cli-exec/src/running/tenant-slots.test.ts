import { expect, it } from '@jest/globals';
import { TenantSlots } from './tenant-slots.ts';

const never = new AbortController().signal;
const overloaded = { code: 'overloaded', message: expect.stringContaining('limit of 1') };

function occupied(waitMsMax = 60_000) {
  const slots = new TenantSlots({ runningMax: 1, waitingMax: 2, waitMsMax });
  let free = () => {};
  void slots.hold('acme', never, () => new Promise<void>((resolve) => (free = resolve)));
  return { slots, free };
}

it('queues in order, refuses past the queue, and leaves other tenants alone', async () => {
  const { slots, free } = occupied();
  const ran: string[] = [];
  const run = (tenant: string, name: string) =>
    slots.hold(tenant, never, async () => ran.push(name));
  const queued = [run('acme', 'first'), run('acme', 'second')];
  await expect(run('acme', 'third')).rejects.toMatchObject(overloaded);
  await run('other', 'other');
  free();
  await Promise.all(queued);
  expect(ran).toEqual(['other', 'first', 'second']);
});

it('gives up a place on cancel and after the wait, and frees a slot on failure', async () => {
  const { slots, free } = occupied(20);
  const cancel = new AbortController();
  const cancelled = slots.hold('acme', cancel.signal, async () => 'ran');
  cancel.abort('no longer');
  await expect(cancelled).rejects.toBe('no longer');
  await expect(slots.hold('acme', never, async () => 'ran')).rejects.toMatchObject(overloaded);
  free();
  await expect(slots.hold('acme', never, () => Promise.reject('broke'))).rejects.toBe('broke');
  expect(await slots.hold('acme', never, async () => 'ran')).toBe('ran');
});
