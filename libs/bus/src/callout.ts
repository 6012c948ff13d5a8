import type { Msg } from '@nats-io/transport-node';
import { InFlight } from '#concurrency';
import { isFault } from '#contracts';
import { log } from '#telemetry';
import { Bus, type BusSettings } from './bus.ts';
import { CalloutIssuer } from './callout-issuer.ts';

/** In the system account, with the gateway's password. */
export const CALLOUT_USER = 'key-logins';
export const CALLOUT_SUBJECTS = {
  logins: '$SYS.REQ.USER.AUTH',
  connections: '$SYS.REQ.SERVER.PING.CONNZ',
  kick: (server: string): string => `$SYS.REQ.SERVER.${server}.KICK`,
};

const LOGINS_IN_FLIGHT_MAX = 1_000;
/** As many as a server takes by default. */
const CONNECTIONS_MAX = 65_536;
const SERVER_WAIT_MS = 3_000;
/** After one server of a cluster has answered, how long the next may take. */
const NEXT_SERVER_WAIT_MS = 250;
const UNLIMITED = { subs: -1, data: -1, payload: -1 };

export interface LoginAttempt {
  token?: string;
  user?: string;
  password?: string;
  address: string;
}

export interface Admission {
  /** What NATS calls the connection, in its log and in `connections`. */
  name: string;
  account: string;
  publish: string[];
  subscribe: string[];
  expiresAtMs?: number;
}

export interface ClientConnection {
  server: string;
  id: number;
  name: string;
  account: string;
}

interface LoginRequest {
  server_id: { id: string };
  user_nkey: string;
  client_info: { host: string };
  connect_opts: { auth_token?: string; user?: string; pass?: string };
}

interface ConnectionList {
  server: { id: string };
  data?: { connections?: { cid: number; authorized_user?: string; account?: string }[] };
}

type Admit = (attempt: LoginAttempt) => Promise<Admission>;

/** NATS's auth callout: the server asks about each login that it does not know by itself. */
export class Callout {
  private readonly inFlight = new InFlight();

  private constructor(
    private readonly bus: Bus,
    private readonly issuer: CalloutIssuer,
  ) {}

  /** `admit` refuses by throwing. */
  static async answer(settings: BusSettings, admit: Admit): Promise<Callout> {
    const issuer = new CalloutIssuer(settings.password);
    const bus = await Bus.connect(CALLOUT_USER, { ...settings, user: CALLOUT_USER });
    const callout = new Callout(bus, issuer);
    bus.connection.subscribe(CALLOUT_SUBJECTS.logins, {
      queue: CALLOUT_USER,
      callback: (error, message) => {
        if (error) log.error({ error }, 'NATS does not pass logins on');
        else void callout.reply(message, admit);
      },
    });
    await bus.isAnswering();
    return callout;
  }

  /** Of every server in the cluster. */
  async connections(): Promise<ClientConnection[]> {
    const replies = await this.bus.connection.requestMany(
      CALLOUT_SUBJECTS.connections,
      JSON.stringify({ auth: true, limit: CONNECTIONS_MAX }),
      { strategy: 'stall', stall: NEXT_SERVER_WAIT_MS, maxWait: SERVER_WAIT_MS },
    );
    const lists: ConnectionList[] = [];
    for await (const reply of replies) lists.push(reply.json());
    if (!lists.some(({ data }) => data)) throw new Error('No NATS server listed its connections.');
    return lists.flatMap(({ server, data }) =>
      (data?.connections ?? []).map(({ cid, authorized_user = '', account = '' }) => ({
        server: server.id,
        id: cid,
        name: authorized_user,
        account,
      })),
    );
  }

  async disconnect({ server, id }: ClientConnection): Promise<void> {
    const body = JSON.stringify({ cid: id });
    await this.bus.exchange(CALLOUT_SUBJECTS.kick(server), body, SERVER_WAIT_MS);
  }

  close(): Promise<void> {
    return this.bus.close();
  }

  /** An empty answer is a refusal. NATS would tell the client no reason in any case. */
  private async reply(message: Msg, admit: Admit): Promise<void> {
    this.inFlight.enter();
    const isBusy = this.inFlight.size > LOGINS_IN_FLIGHT_MAX;
    const answer = isBusy
      ? ''
      : await answerTo(message.string(), admit, this.issuer).catch(noteRefusal);
    this.inFlight.leave();
    if (!this.bus.connection.isClosed()) message.respond(answer);
  }
}

function noteRefusal(error: unknown): string {
  log[isFault(error, 'unauthenticated') ? 'debug' : 'warn']({ error }, 'A NATS login was refused');
  return '';
}

async function answerTo(jwt: string, admit: Admit, issuer: CalloutIssuer): Promise<string> {
  const claims = Buffer.from(jwt.split('.')[1] ?? '', 'base64url').toString();
  const { server_id, user_nkey, client_info, connect_opts } = (
    JSON.parse(claims) as { nats: LoginRequest }
  ).nats;
  const { name, account, publish, subscribe, expiresAtMs } = await admit({
    token: connect_opts.auth_token,
    user: connect_opts.user,
    password: connect_opts.pass,
    address: client_info.host,
  });
  const rights = { pub: { allow: publish }, sub: { allow: subscribe }, ...UNLIMITED };
  const user = issuer.sign({
    sub: user_nkey,
    aud: account,
    name,
    exp: expiresAtMs && Math.ceil(expiresAtMs / 1_000),
    nats: { type: 'user', version: 2, ...rights },
  });
  const nats = { type: 'authorization_response', version: 2, jwt: user };
  return issuer.sign({ sub: user_nkey, aud: server_id.id, nats });
}
