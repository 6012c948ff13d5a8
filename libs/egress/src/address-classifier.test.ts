import { describe, expect, it } from '@jest/globals';
import fc from 'fast-check';
import { classifyAddress } from './address-classifier.ts';
import { Allowance, matchesDomain } from './allowance.ts';

const EXAMPLES = {
  loopback: '127.0.0.1 127.1 2130706433 0x7f000001 0177.0.0.1 127.0.0.1. ::1 [::1] ::ffff:7f00:1',
  private:
    '10.0.0.0 172.16.0.0 172.31.255.255 192.168.1.1 100.64.0.0 100.127.255.255 fd00:ec2::254',
  'link-local': '169.254.169.254 0xa9.0xfe.0xa9.0xfe fe80::1%eth0 64:ff9b::a9fe:a9fe',
  multicast: '224.0.0.1 239.255.255.255 ff02::1',
  reserved: `0 0.0.0.0 255.255.255.255 192.0.0.192 198.19.255.255 203.0.113.1 168.63.129.16 ::
    ::127.0.0.1 ::8.8.8.8 2002:7f00:1:: 2001::1 2001:db8::1 fec0::1 64:ff9b:1::1 100::1`,
  public:
    '9.255.255.255 11.0.0.0 172.15.255.255 172.32.0.0 100.128.0.0 2606:4700::1 ::ffff:8.8.8.8',
};

describe('classifyAddress', () => {
  const cases = Object.entries(EXAMPLES).flatMap(([kind, list]) =>
    list.split(/\s+/).map((address) => [address, kind]),
  );
  it.each(cases)('%s is %s', (address, kind) => expect(classifyAddress(address)).toBe(kind));

  it.each([
    'example.com',
    'face.be',
    '',
    '1.2.3.4.5',
    '256.0.0.1',
    '8.8.8.8@10.0.0.1',
    '8.8.8.8/8',
  ])('does not take "%s" for an address', (text) => expect(classifyAddress(text)).toBeUndefined());

  it('gives every spelling of an address the same answer', () => {
    const spellingsAgree = fc.property(fc.ipV4(), (dotted) => {
      const parts = dotted.split('.').map(Number);
      const number = Buffer.from(parts).readUInt32BE();
      const octal = parts.map((part) => `0${part.toString(8)}`).join('.');
      const carried = [`::ffff:${dotted}`, `64:ff9b::${dotted}`];
      for (const spelling of [`${number}`, `0x${number.toString(16)}`, octal, ...carried]) {
        expect(classifyAddress(spelling)).toBe(classifyAddress(dotted));
      }
    });
    fc.assert(spellingsAgree, { seed: 1, numRuns: 300 });
  });
});

describe('Allowance', () => {
  const allowance = new Allowance(['10.1.0.0/16', '127.0.0.1', 'fd00::/8', '*.corp.test']);

  it.each([
    ['10.1.255.255', true],
    ['10.2.0.0', false],
    ['::ffff:127.0.0.1', true],
    ['127.0.0.2', false],
    ['fd12::1', true],
    ['8.8.8.8', true],
    ['nonsense', false],
  ])('%s: %s', (address, permitted) => expect(allowance.permitsAddress(address)).toBe(permitted));

  it('trusts only the names that it lists', () => {
    expect(allowance.trustsName('wiki.corp.test')).toBe(true);
    expect(allowance.trustsName('notcorp.test')).toBe(false);
  });
});

it.each([
  ['Example.COM.', 'example.com', true],
  ['a.b.example.com', '*.EXAMPLE.com', true],
  ['example.com', '*.example.com', false],
  ['www.example.com', 'example.com', false],
  ['xn--bcher-kva.example', 'bücher.example', true],
])('matchesDomain(%s, %s) is %s', (host, pattern, matches) =>
  expect(matchesDomain(host, pattern)).toBe(matches),
);
