import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { type AddressInfo, createServer, type Socket } from 'node:net';
import type { Cleanup } from './programs.ts';

/** A port of this machine's loopback that leads to an address in the network of a process. */
export async function forward(pid: number, host: string, port: number, cleanup: Cleanup) {
  const sockets = new Set<Socket>();
  const server = createServer((socket) => {
    const words = [`--target=${pid}`, '--net', 'busybox', 'nc', host, String(port)];
    const relay = spawn('nsenter', words);
    sockets.add(socket);
    socket.on('error', () => undefined).on('close', () => relay.kill());
    socket.pipe(relay.stdin.on('error', () => socket.destroy()));
    relay.stdout.pipe(socket);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  cleanup.add(() => (server.close(), sockets.forEach((socket) => socket.destroy())));
  return (server.address() as AddressInfo).port;
}
