// Just enough of the NATS protocol to ask and to answer. A client library costs as much as the
// echo that a benchmark compares with, and so would flatter Toolplane.
import { randomUUID } from 'node:crypto';
import net from 'node:net';

const LINE_END = '\r\n';

export class LeanNats {
  #socket;
  #unsent = '';
  #unread = Buffer.alloc(0);
  #listeners = [];
  #pongs = [];
  #inbox = `_INBOX.${randomUUID()}.`;
  #asked = 0;
  #replies = new Map();

  static async connect({ url, user, password }) {
    const nats = new LeanNats(new URL(url));
    const greeting = { user, pass: password, headers: true, no_responders: true, verbose: false };
    nats.#write(`CONNECT ${JSON.stringify(greeting)}`);
    await nats.subscribe(`${nats.#inbox}*`, ({ subject, body }) => {
      nats.#replies.get(subject)(body);
      nats.#replies.delete(subject);
    });
    return nats;
  }

  constructor({ hostname, port }) {
    this.#socket = net.connect({ host: hostname, port: Number(port), noDelay: true });
    this.#socket.on('data', (chunk) => this.#read(chunk));
  }

  /** Resolves once the server has the subscription. */
  subscribe(subject, listener) {
    this.#write(`SUB ${subject} ${this.#listeners.push(listener) - 1}${LINE_END}PING`);
    return new Promise((resolve) => this.#pongs.push(resolve));
  }

  publish(subject, body) {
    this.#write(`PUB ${subject} ${Buffer.byteLength(body)}${LINE_END}${body}`);
  }

  async request(subject, key, value) {
    const reply = this.#inbox + (this.#asked += 1);
    const head = ['NATS/1.0', `Authorization: Bearer ${key}`, LINE_END].join(LINE_END);
    const body = JSON.stringify(value);
    const sizes = `${head.length} ${head.length + Buffer.byteLength(body)}`;
    this.#write(`HPUB ${subject} ${reply} ${sizes}${LINE_END}${head}${body}`);
    return JSON.parse(await new Promise((resolve) => this.#replies.set(reply, resolve)));
  }

  close() {
    this.#socket.destroy();
  }

  /** What one turn of the event loop has to say leaves in one write. */
  #write(text) {
    if (this.#unsent === '') {
      setImmediate(() => {
        this.#socket.write(this.#unsent);
        this.#unsent = '';
      });
    }
    this.#unsent += text + LINE_END;
  }

  #read(chunk) {
    const bytes = this.#unread.length > 0 ? Buffer.concat([this.#unread, chunk]) : chunk;
    let at = 0;
    for (let after = this.#take(bytes, at); after > at; after = this.#take(bytes, at)) at = after;
    this.#unread = bytes.subarray(at);
  }

  /** Handles the operation at `start` if it is whole, and returns where the next begins. */
  #take(bytes, start) {
    const lineEnd = bytes.indexOf(LINE_END, start);
    if (lineEnd === -1) return start;
    const line = bytes.toString('latin1', start, lineEnd);
    const words = line.split(/ +/);
    const content = lineEnd + LINE_END.length;
    if (words[0] === '-ERR') throw new Error(`NATS said ${line}`);
    if (words[0] === 'PING') this.#write('PONG');
    if (words[0] === 'PONG') this.#pongs.shift()();
    if (!words[0].endsWith('MSG')) return content;

    const end = content + Number(words.at(-1));
    if (end + LINE_END.length > bytes.length) return start;
    const bodyStart = words[0] === 'HMSG' ? content + Number(words.at(-2)) : content;
    const [, subject, listener, reply] = words;
    this.#listeners[listener]({ subject, reply, body: bytes.toString('utf8', bodyStart, end) });
    return end + LINE_END.length;
  }
}
