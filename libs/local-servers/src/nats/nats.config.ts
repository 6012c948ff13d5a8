import { createHmac } from 'node:crypto';
import { LOOPBACK } from '../process/ports.ts';

/** Longer than any wait: without it, NATS forgets a reply's way back across accounts. */
const REPLY_WINDOW = '5m';

export interface NatsLogin {
  user: string;
  password: string;
}

export interface NatsLogins {
  service: NatsLogin;
  client: NatsLogin;
}

export function deriveLogins(secret: string | Uint8Array): NatsLogins {
  if (secret.length === 0) throw new Error('The secret for NATS passwords is empty.');
  const login = (user: string): NatsLogin => ({
    user,
    password: createHmac('sha256', secret).update(`nats password of ${user}`).digest('hex'),
  });
  return { service: login('service'), client: login('client') };
}

export function renderNatsConfig(port: number, { service, client }: NatsLogins): string {
  return `# Written at every start.
listen: "${LOOPBACK}:${port}"
jetstream { store_dir: "store" }
accounts {
  SERVICES {
    jetstream: enabled
    users: [{ user: "${service.user}", password: "${service.password}" }]
    exports: [
      { service: "toolplane.v1.>", response_threshold: "${REPLY_WINDOW}", accounts: [CLIENTS] }
      { stream: "toolplane.events.>", accounts: [CLIENTS] }
    ]
    imports: [{ service: { account: CLIENTS, subject: "toolplane.hooks.>" } }]
  }
  CLIENTS {
    users: [{
      user: "${client.user}"
      password: "${client.password}"
      permissions {
        publish { allow: ["toolplane.v1.>"] }
        subscribe { allow: ["_INBOX.>", "toolplane.events.>", "toolplane.hooks.>"] }
        allow_responses { max: 1, expires: "${REPLY_WINDOW}" }
      }
    }]
    exports: [
      { service: "toolplane.hooks.>", response_threshold: "${REPLY_WINDOW}", accounts: [SERVICES] }
    ]
    imports: [
      { service: { account: SERVICES, subject: "toolplane.v1.>" } }
      { stream: { account: SERVICES, subject: "toolplane.events.>" } }
    ]
  }
}
`;
}
