import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

export type SshServer = Awaited<ReturnType<typeof startSshServer>>;

/** The account `git` exists only in sshd's own mount namespace. */
const START = 'mount --bind "$1/passwd" /etc/passwd && exec /usr/sbin/sshd -D -e -f "$1/config"';

async function freePort(): Promise<number> {
  const probe = createServer().listen(0, '127.0.0.1');
  await once(probe, 'listening');
  const { port } = probe.address() as AddressInfo;
  await once(probe.close(), 'close');
  return port;
}

/** A real sshd on loopback that lets one fresh key run git and nothing else. */
export async function startSshServer() {
  const folder = mkdtempSync(join(tmpdir(), 'sshd-'));
  const port = await freePort();
  for (const name of ['host', 'user']) {
    execFileSync('ssh-keygen', ['-q', '-t', 'ed25519', '-N', '', '-f', join(folder, name)]);
  }
  const accounts = readFileSync('/etc/passwd', 'utf8').replace(/^git:.*\n/m, '');
  writeFileSync(join(folder, 'passwd'), `${accounts}git:*:0:0::${folder}:/usr/bin/git-shell\n`);
  const config = [
    `ListenAddress 127.0.0.1:${port}`,
    `HostKey ${folder}/host`,
    `AuthorizedKeysFile ${folder}/user.pub`,
    'AllowUsers git',
    'AuthenticationMethods publickey',
    'PidFile none',
    'StrictModes no',
  ];
  writeFileSync(join(folder, 'config'), config.join('\n'));

  const words = ['--mount', '--propagation=private', 'sh', '-c', START, 'sh', folder];
  const daemon = spawn('unshare', words, { stdio: ['ignore', 'ignore', 'pipe'] });
  const [greeting] = await once(daemon.stderr, 'data');
  if (!String(greeting).includes('listening')) throw new Error(`sshd did not start: ${greeting}`);
  daemon.stderr.resume();
  return {
    host: `127.0.0.1:${port}`,
    key: readFileSync(join(folder, 'user'), 'utf8'),
    async stop() {
      daemon.kill();
      await once(daemon, 'exit');
      rmSync(folder, { recursive: true, force: true });
    },
  };
}
