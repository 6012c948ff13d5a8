import { generateKeyPairSync } from 'node:crypto';
import { expect, it } from '@jest/globals';
import { userCredentialSchema } from '#config';
import { parseAddress } from './git-address.ts';
import { accessTo } from './git-credential.ts';

const pat = (host_scope: string) =>
  userCredentialSchema.parse({ credential_type: 'pat', token: 'made-up', host_scope });
const access = (address: string, scope: string) => accessTo([parseAddress(address)], [pat(scope)]);

it.each([
  ['https://git.example/a.git', 'git.example'],
  ['https://GIT.Example./a.git', 'git.example'],
  ['https://git.example:443/a.git', 'git.example.'],
  ['https://git.example:8443/a.git', 'git.example:8443'],
  ['https://bücher.example/a.git', 'xn--bcher-kva.example'],
])('gives %s the token for %s', (address, scope) => {
  const header = `Authorization: Basic ${btoa('x-access-token:made-up')}`;
  expect(Object.values(access(address, scope).environment)).toContain(header);
});

it.each([
  'https://git.example:8443/a.git',
  'https://sub.git.example/a.git',
  'https://git.example.other.example/a.git',
  'https://git.example@other.example/a.git',
  'https://me:word@git.example/a.git',
  'https://git.example\\@other.example/a.git',
  'https://git.example#@other.example/a.git',
  'https://git%2eexample/a.git',
  'http://git.example/a.git',
  'git://git.example/a.git',
  'git@git.example:a.git',
  'ssh://-oProxyCommand=x/a.git',
])('keeps the token for git.example from %s', (address) => {
  expect(() => access(address, 'git.example')).toThrow(expect.objectContaining({ code: 'denied' }));
});

it('allows only the user git over ssh', () => {
  expect(parseAddress('git@git.example:a.git')).toMatchObject({ scheme: 'ssh', port: 22 });
  expect(() => parseAddress('ssh://root@git.example/a.git')).toThrow('the user is git');
});

it('refuses a key with a passphrase', () => {
  const locked = { type: 'pkcs8', format: 'pem', cipher: 'aes-128-cbc', passphrase: 'x' } as const;
  const key = generateKeyPairSync('ed25519').privateKey.export(locked);
  const credential = userCredentialSchema.parse({
    credential_type: 'ssh_key',
    key,
    host_scope: 'h',
  });
  expect(() => accessTo([parseAddress('git@h:a')], [credential])).toThrow('passphrase');
});
