import { z } from 'zod';
import { type Bus, inSpareAccount } from '#bus';
import { allowPrivateFor, type HookConfig, hookSubject, reveal, type Snapshot } from '#config';
import {
  canonicalJson,
  Fault,
  type HookRequest,
  isFault,
  type JsonObject,
  messageOf,
  parseJson,
  stringifyJson,
} from '#contracts';
import { egressFor } from '#egress';
import { availability, matchesAny, type Use, usesOf } from '#policy-engine';
import { currentTrace } from '#telemetry';
import type { Access } from './access.ts';
import { type Attempt, type Examined, refusedBy } from './attempt.ts';
import type { Examiner } from './examiner.ts';
import { checkNesting } from './fingerprint.ts';
import type { Slots } from './slots.ts';
import type { SpareAccounts } from './spare-accounts.ts';

const REPLY_BYTES_MAX = 900 * 1024;
const REASON_CHARACTERS_MAX = 2_000;

/** Strict, so that a hook which means to block in words that we do not know still blocks. */
const hookReply = z.strictObject({
  verdict: z.enum(['allow', 'deny', 'block', '']).nullish(),
  reason: z.string().max(REASON_CHARACTERS_MAX).nullish(),
  args: z.record(z.string(), z.unknown()).nullish(),
});

/** A tenant's PreToolUse hooks, asked in their order. One that fails refuses the call. */
export class Hooks {
  constructor(
    private readonly bus: Bus,
    private readonly slots: Slots,
    private readonly examiner: Examiner,
    private readonly spareAccounts: SpareAccounts,
  ) {}

  applyTo(attempt: Attempt): boolean {
    return hooksOf(attempt).length > 0;
  }

  /** Never throws. A call that no hook blocks is validated and judged again. */
  async run(judged: Attempt): Promise<Examined> {
    let attempt: Attempt = { ...judged, decision: undefined };
    let release: (() => void) | undefined;
    try {
      release = this.slots.work(judged.access.snapshot);
      for (const hook of hooksOf(judged)) {
        const isForCall = judged.tool && matchesAny(hook.tools, judged.tool);
        if (isForCall)
          attempt = { ...attempt, args: (await this.ask(hook, attempt)) ?? attempt.args };
        else await this.askAboutFiles(hook, attempt);
      }
    } catch (error) {
      return refusedBy(error, attempt);
    } finally {
      release?.();
    }
    return this.examiner.reexamine(attempt);
  }

  /** A hook on `write_file` or `edit` hears of each file in a patch, as a call of that tool. */
  private async askAboutFiles(hook: HookConfig, attempt: Attempt): Promise<void> {
    for (const use of usesFor(hook, attempt)) {
      const args = await this.ask(hook, { ...attempt, ...use });
      if (!args || canonicalJson(args, 'as-text') === canonicalJson(use.args, 'as-text')) continue;
      const cause = `The hook ${hook.name} would alter a file of this patch`;
      throw new Fault('denied', `${cause}. Use ${use.tool.name} for it.`);
    }
  }

  private async ask(
    hook: HookConfig,
    { access, callId, tool, args, caller }: Attempt,
  ): Promise<JsonObject | undefined> {
    const request: HookRequest = {
      event: hook.event,
      hook: hook.name,
      tenant: access.tenant,
      call_id: callId,
      tool: tool?.name ?? '',
      args: args as JsonObject,
      context: caller.context,
    };
    const reply = await this.send(hook, stringifyJson(request), access)
      .then(readReply)
      .catch((error: unknown) => {
        const cause = `The hook ${hook.name} failed, so the call is refused`;
        throw new Fault('denied', `${cause}: ${messageOf(error)}`);
      });
    if (reply.verdict === 'deny' || reply.verdict === 'block') {
      throw new Fault(
        'denied',
        `The hook ${hook.name} blocked this call. ${reply.reason ?? ''}`.trim(),
      );
    }
    return reply.args ?? undefined;
  }

  private async send(
    hook: HookConfig,
    body: string,
    { snapshot, secrets }: Access,
  ): Promise<Uint8Array> {
    if (!hook.url) return this.sendOverNats(hook, body, snapshot);
    const reply = await egressFor(allowPrivateFor(snapshot)).request(hook.url, {
      method: 'POST',
      headers: {
        'content-type': 'application/json',
        ...currentTrace(),
        ...reveal(hook.headers, secrets.values, 'hooks', hook.name, 'headers'),
      },
      body,
      timeoutMs: hook.timeout_ms,
      bytesMax: REPLY_BYTES_MAX,
      redirectsMax: 0,
    });
    if (reply.status < 200 || reply.status > 299) throw new Error(`it answered ${reply.status}.`);
    return reply.body;
  }

  /** The hook may have logged in with a password or with a key, which are in different accounts. */
  private async sendOverNats(
    hook: HookConfig,
    body: string,
    snapshot: Snapshot,
  ): Promise<Uint8Array> {
    const subject = hookSubject(snapshot.tenant, hook);
    const spare = await this.spareAccounts.ofHooks(snapshot);
    const subjects = spare ? [subject, inSpareAccount(spare, subject)] : [subject];
    const replies = subjects.map((each) => this.bus.exchange(each, body, hook.timeout_ms));
    return Promise.any(replies).catch(({ errors }: AggregateError) => {
      throw errors.find((error) => isFault(error, 'timeout')) ?? errors[0];
    });
  }
}

/** Hooks see every valid call of a tool that the caller has, also one that a rule would deny. */
function hooksOf(attempt: Attempt): HookConfig[] {
  const {
    access: { snapshot },
    caller,
    tool,
    decision,
  } = attempt;
  if (!tool || !decision || snapshot.config.hooks.length === 0) return [];
  if (availability(caller, tool, snapshot).removal) return [];
  return snapshot.config.hooks.filter(
    (hook) => hook.enabled && (matchesAny(hook.tools, tool) || usesFor(hook, attempt).length > 0),
  );
}

const usesFor = (hook: HookConfig, { tool, args }: Attempt): Use[] =>
  (tool ? usesOf(tool, args as JsonObject) : []).filter((use) => matchesAny(hook.tools, use.tool));

function readReply(body: Uint8Array): z.output<typeof hookReply> {
  const reply = hookReply.safeParse(parseJson(body));
  if (!reply.success) throw new Error('its reply is not {verdict?, reason?, args?}.');
  checkNesting(reply.data.args);
  return reply.data;
}
