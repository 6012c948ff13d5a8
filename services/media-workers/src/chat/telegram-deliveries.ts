import type { Bus } from '#bus';
import { InFlight, KeyedQueue, Repeater, retryUntil, within } from '#concurrency';
import type { ConfigCache } from '#config-cache';
import { isFault, type LeasedDelivery, Loop, messageOf, Supervisor, unwrap } from '#contracts';
import type { ServiceSettings } from '#service';
import { ATTRIBUTE, inSpan, log, markFailed, SpanKind } from '#telemetry';
import { workspaceOf } from '#tool-kit';
import { accountOf } from '../chain/provider-account.ts';
import { ProviderHttp } from '../chain/provider-http.ts';
import { recordAttempt } from '../chain/provider-usage.ts';
import { type SendOutcome, TelegramSender } from './telegram-sender.ts';

const CHANNEL = 'telegram';
const SENDS_AT_ONCE_MAX = 64;
const CLAIM_WAIT_MS = 2_000;
const REST_MS = 1_000;
const LEASE_MS = 120_000;
/** A send ends this long before its lease, so that it is never under way on two replicas. */
const ACK_MS_MAX = 10_000;

/** Takes the supervisor's Telegram deliveries, for every tenant that has set a bot token. */
export class TelegramDeliveries {
  private readonly claims = new Repeater('Claiming Telegram deliveries', REST_MS, () =>
    this.claim(),
  );
  private readonly sender = new TelegramSender();
  private readonly sending = new InFlight();
  /** One chat's deliveries go one at a time, so that their parts arrive in order. */
  private readonly byChat = new KeyedQueue();
  private readonly stopping = new AbortController();
  private changes = 0;
  private checked?: { changes: number; hasToken: boolean };

  constructor(
    private readonly bus: Bus,
    private readonly config: ConfigCache,
    private readonly settings: ServiceSettings,
  ) {}

  start(): void {
    this.config.onChange(() => {
      this.changes += 1;
      this.claims.wake();
    });
    this.claims.start();
  }

  async drain(timeoutMs: number): Promise<void> {
    await this.claims.stop();
    await within(timeoutMs, this.sending.idle());
  }

  async stop(): Promise<void> {
    this.stopping.abort();
    await this.claims.stop();
    await this.sending.idle();
  }

  private async claim(): Promise<boolean> {
    if (this.sending.size >= SENDS_AT_ONCE_MAX || !(await this.hasToken())) return false;
    const claim = { channel: CHANNEL, wait_ms: CLAIM_WAIT_MS, lease_ms: LEASE_MS };
    const { tenant, delivery } = await this.bus.request(Supervisor.claimForAdapter, claim);
    if (!delivery) return true;
    this.sending.enter();
    void this.deliver(tenant, delivery)
      .catch((error: unknown) => log.warn({ error, tenant }, 'A delivery was not acknowledged'))
      .finally(() => this.sending.leave());
    return true;
  }

  /** Without a token anywhere there is nothing to claim, and no claim to wait for at a stop. */
  private async hasToken(): Promise<boolean> {
    const { changes } = this;
    if (this.checked?.changes !== changes) {
      this.checked = { changes, hasToken: await this.findToken() };
    }
    return this.checked.hasToken;
  }

  private async findToken(): Promise<boolean> {
    for (const tenant of await this.config.tenants()) {
      const { config } = await this.config.snapshot(tenant);
      if (`channels.${CHANNEL}.token` in config.secrets) return true;
    }
    return false;
  }

  private async deliver(tenant: string, delivery: LeasedDelivery): Promise<void> {
    const deadline = new AbortController();
    const timer = setTimeout(() => deadline.abort(), delivery.lease_ms - ACK_MS_MAX);
    const outcome = await this.byChat
      .run(`${tenant}/${delivery.chat_id}`, () => this.send(tenant, delivery, deadline.signal))
      .catch((error: unknown) => ({ error: messageOf(error) }))
      .finally(() => clearTimeout(timer));
    const request = { delivery_id: delivery.delivery_id, lease: delivery.lease, ...outcome };
    const giveUpAt = performance.now() + ACK_MS_MAX;
    await retryUntil(
      () => this.bus.request(Loop.ackDelivery, { scope: { tenant }, request }),
      (error) => !isFault(error, 'unavailable', 'timeout') || performance.now() > giveUpAt,
    );
  }

  private async send(
    tenant: string,
    delivery: LeasedDelivery,
    deadline: AbortSignal,
  ): Promise<SendOutcome> {
    const snapshot = await this.config.snapshot(tenant);
    const { values: secrets, scrubber } = await this.config.secrets(tenant);
    const account = unwrap(accountOf({ snapshot, secrets }, CHANNEL));
    const http = new ProviderHttp(account, AbortSignal.any([deadline, this.stopping.signal]));
    const { agent_id, user_id } = delivery;
    const workspace = workspaceOf(this.settings.workspaceRoot, snapshot, agent_id, user_id);
    const others = await this.config.findSecrets(tenant, delivery.text);
    const scrubbed = { ...delivery, text: scrubber.with(others).text(delivery.text).text };
    const options = {
      kind: SpanKind.CLIENT,
      parent: { traceparent: delivery.traceparent },
      attributes: { [ATTRIBUTE.tenant]: tenant },
    };

    return inSpan(`delivery ${CHANNEL}`, options, async (span) => {
      const started = performance.now();
      const result = await this.sender.send(http, workspace, scrubbed);
      const outcome = result.error === undefined ? 'ok' : 'failed';
      if (outcome === 'failed') markFailed(span, outcome);
      const attempt = { outcome, seconds: (performance.now() - started) / 1000, usage: http.usage };
      recordAttempt(span, { provider: CHANNEL, chain: 'delivery' }, attempt);
      return result;
    });
  }
}
