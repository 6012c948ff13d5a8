// Preloaded into servers that would listen on every interface. Pins them to loopback, and prints the port.
import { Server } from 'node:net';

// oxlint-disable-next-line typescript/unbound-method
const { listen } = Server.prototype;

Server.prototype.listen = function listenOnLoopback(port, ...rest) {
  this.once('listening', () => console.log(`listening on ${JSON.stringify(this.address())}`));
  const callback = rest.find((argument) => typeof argument === 'function');
  return listen.call(this, Number(port), '127.0.0.1', callback);
};
