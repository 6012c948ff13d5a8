import { once } from 'node:events';
import { type AddressInfo, connect, type Server } from 'node:net';
import { text } from 'node:stream/consumers';
import { afterAll, beforeAll, expect, it } from '@jest/globals';
import { readQuestion } from './dns-message.ts';
import { Gate } from './gate.ts';
import { type HostContact, type NetworkRules, Pass } from './pass.ts';

function passWith(rules: Partial<NetworkRules>, found: string[] = []) {
  const contacts: HostContact[] = [];
  const pass = new Pass({
    isOpen: false,
    domains: [],
    allowPrivate: [],
    environment: {},
    resolve: async () => found,
    onContact: (contact) => contacts.push(contact),
    ...rules,
  });
  return { pass, contacts };
}

/** The first address in the answer, if there is one. */
async function lookUp(pass: Pass, name: string): Promise<string> {
  const labels = name.split('.').map((label) => String.fromCharCode(label.length) + label);
  const query = Buffer.from(`${'\0'.repeat(12)}${labels.join('')}\0\0\x01\0\x01`, 'latin1');
  const reply = await pass.answer(readQuestion(query)!);
  return reply.subarray(query.length + 12, query.length + 16).join('.');
}

// A destination is only planned here. Nothing is dialled.
it.each(['169.254.169.254', '10.0.0.1', 'fd00:ec2::254', '127.0.0.2'])(
  'refuses %s, by address and by name, even where it is listed and the network is on',
  async (address) => {
    const { pass, contacts } = passWith({ isOpen: true, domains: [address, 'a.test'] }, [address]);
    expect([await pass.destinationOf(address, 80), await lookUp(pass, 'a.test')]).toEqual([
      'refused',
      '',
    ]);
    expect(contacts.map(({ outcome }) => outcome)).toEqual(['private', 'private']);
  },
);

it("checks a name again when it is used, and never leads to a sandbox's loopback", async () => {
  const found = ['127.0.0.2'];
  const { pass } = passWith(
    { domains: ['a.test'], allowPrivate: ['a.test', '127.0.0.0/8'] },
    found,
  );
  const address = await lookUp(pass, 'A.test');
  expect(await pass.destinationOf(address, 80)).toMatchObject({ route: { addresses: found } });
  found[0] = '127.200.0.4';
  expect(await pass.destinationOf(address, 80)).toBe('refused');
});

it("opens a public address only once a listed name has led to it, and gives that name's own", async () => {
  const { pass } = passWith({ domains: ['*.a.test:443'] }, ['1.2.3.4']);
  expect(await pass.destinationOf('1.2.3.4', 443)).toBe('refused');
  expect(await lookUp(pass, 'a.test')).toBe('');
  expect(await lookUp(pass, 'b.a.test')).toBe('1.2.3.4');
  expect(await pass.destinationOf('1.2.3.4', 443)).toMatchObject({ host: 'b.a.test' });
  expect(await pass.destinationOf('1.2.3.4', 22)).toBe('refused');
});

it("keeps the machine's loopback closed to a name that only the open network covers", async () => {
  const { pass } = passWith({ isOpen: true, allowPrivate: ['127.0.0.1'] }, ['127.0.0.1']);
  expect(await lookUp(pass, 'home.test')).toBe('');
});

it('notes 64 hosts, and the rest as one', async () => {
  const { pass, contacts } = passWith({});
  for (let number = 0; number < 70; number += 1) await lookUp(pass, `host-${number}.test`);
  expect(contacts.slice(63).map(({ host }) => host)).toEqual(['host-63.test', '*']);
});

it.each(['', '\0'.repeat(12), `${'\0'.repeat(12)}\xc0\x0c\0\x01\0\x01`])(
  'finds no question in %j',
  (bytes) => {
    expect(readQuestion(Buffer.from(bytes, 'latin1'))).toBeUndefined();
  },
);

const gate = new Gate();
let server: Server;
beforeAll(async () => void (server = await gate.listen({ host: '127.0.0.1', port: 0 })));
afterAll(() => once(server.close(), 'close'));

it('answers only a command that still runs', async () => {
  const ask = (token: string) =>
    text(connect((server.address() as AddressInfo).port, '127.0.0.1').end(`${token} tcp ::1 9\n`));
  const pass = gate.admit({ isOpen: false, domains: [], allowPrivate: [] });
  expect([await ask(pass.token), await ask('guess')]).toEqual(['c', '']);
  await gate.dismiss(pass);
  expect(await ask(pass.token)).toBe('');
});
