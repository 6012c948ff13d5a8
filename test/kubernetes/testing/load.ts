import { setTimeout as sleep } from 'node:timers/promises';
import { type Call, Caller, isOk, isPassing, persist, type Reply } from '../../chaos/caller.ts';
import { noEffectTwice, outcomesAreTrue } from '../../chaos/checks/effects.check.ts';
import { noOutcomeLost } from '../../chaos/checks/outcomes.check.ts';
import { type Installation, LOOP_URL, TENANTS } from './installation.ts';

const PAUSE_MS = 500;
const CHAT = { channel: 'web', chat_id: '1' };

/** A tool of each service that hosts any. Those with an effect leave their call's id as a mark. */
const TOOLS: Record<string, (mark: string, tenant: string) => object> = {
  write_file: (mark) => ({
    path: 'files.marks',
    content: `${mark}\n`,
    append: true,
    deliver: false,
  }),
  exec: (mark) => ({ command: `echo ${mark} >> exec.marks; sleep 0.5` }),
  mcp_ledger__note: (mark, tenant) => ({ mark, tenant }),
  web_fetch: (mark) => ({ url: `${LOOP_URL}/${mark}` }),
  message: (message) => ({ action: 'send', message }),
  team_tasks: (subject) => ({ action: 'create', subject }),
};

/** Both tenants keep calling every service, and the effects are counted away from the journal. */
export class Load {
  private readonly caller: Caller;
  private readonly judged: (Call & { outcome: Reply })[] = [];
  private readonly delivered = new Map<string, { tenant: string; text: string }>();

  constructor(private readonly plane: Installation) {
    this.caller = new Caller(plane);
  }

  /**
   * Calls are under way when the change begins, and go on until each tool has succeeded after it.
   * Gives the calls that failed, and every breach of a promise so far.
   */
  async during(change: () => Promise<unknown>): Promise<{ failed: string[]; breaches: string[] }> {
    const first = this.caller.calls.length;
    const lanes = TENANTS.flatMap((tenant) => Object.keys(TOOLS).map((tool) => ({ tenant, tool })));
    let isChanging = true;
    const calling = lanes.map(async ({ tenant, tool }) => {
      for (; isChanging; await sleep(PAUSE_MS)) await this.call(tenant, tool);
      await persist(`${tool} of ${tenant}`, () => this.call(tenant, tool), isOk);
    });
    const changing = change().finally(() => (isChanging = false));
    for (const each of await Promise.allSettled([changing, ...calling])) {
      if (each.status === 'rejected') throw each.reason;
    }
    const calls = await this.withOutcomes(this.caller.calls.slice(first));
    const failed = calls.filter(({ outcome }) => !isOk(outcome));
    return {
      failed: failed.map(
        ({ scenario, outcome }) => `${scenario}: ${JSON.stringify(outcome.error)}`,
      ),
      breaches: await this.breaches(),
    };
  }

  private call(tenant: string, tool: string): Promise<Reply> {
    const options = { tenant, context: CHAT, marks: tool !== 'web_fetch' };
    return this.caller.call(tool, tool, (mark) => TOOLS[tool]!(mark, this.nameOf(tenant)), options);
  }

  private async withOutcomes(calls: Call[]) {
    const read: (Call & { outcome: Reply })[] = [];
    for (const call of calls) {
      const get = () => this.plane.ask(call.tenant, 'calls.get', { call_id: call.id });
      const isFinal = (reply: Reply) => reply.state !== undefined || !isPassing(reply);
      read.push({ ...call, outcome: await persist(call.id, get, isFinal) });
    }
    this.judged.push(...read);
    return read;
  }

  private async breaches(): Promise<string[]> {
    const found: string[] = [];
    for (const tenant of TENANTS) {
      const calls = this.judged.filter((call) => call.tenant === tenant);
      const marks = await this.marksOf(tenant);
      const loops = { leases: [], finished: new Map() };
      const evidence: any = { calls, marks, loops, events: [], runs: [] };
      for (const check of [noEffectTwice, outcomesAreTrue, noOutcomeLost])
        found.push(...check(evidence));
      const own = new Set(calls.map(({ id }) => id));
      found.push(...marks.filter((mark) => !own.has(mark)).map((mark) => `${tenant} sees ${mark}`));
    }
    return found;
  }

  private async marksOf(tenant: string): Promise<string[]> {
    const read = () => ({ command: 'cat files.marks exec.marks' });
    const reader = new Caller(this.plane);
    const call = { ...reader.draft('read', 'exec', read, { tenant }), id: crypto.randomUUID() };
    const noted: { mark: string; tenant: string }[] = await this.plane.loop('/marks');
    await this.takeDeliveries(tenant);
    return [
      ...(await reader.send(call)).for_llm!.trim().split('\n'),
      ...noted.filter((note) => note.tenant === this.nameOf(tenant)).map(({ mark }) => mark),
      ...[...this.delivered.values()]
        .filter((each) => each.tenant === tenant)
        .map(({ text }) => text),
      ...(await this.subjectsOfTasks(tenant)),
    ].filter((mark) => mark.startsWith('mark-'));
  }

  /** The MCP server hears from every installation. */
  private nameOf(tenant: string): string {
    return `${this.plane.namespace}/${tenant}`;
  }

  private async takeDeliveries(tenant: string): Promise<void> {
    const ask = (verb: string, body: object) =>
      persist<any>(verb, () => this.plane.ask(tenant, `deliveries.${verb}`, body));
    for (;;) {
      const { delivery } = await ask('claim', { wait_ms: 0 });
      if (!delivery) return;
      const { delivery_id, lease, text } = delivery;
      this.delivered.set(delivery_id, { tenant, text });
      await ask('ack', { delivery_id, lease });
    }
  }

  private async subjectsOfTasks(tenant: string, token = ''): Promise<string[]> {
    const route = `tenants/${tenant}/tasks?page_size=100&page_token=${token}`;
    const { items, next_page_token } = await persist<any>(route, () => this.plane.admin(route));
    const rest = next_page_token ? await this.subjectsOfTasks(tenant, next_page_token) : [];
    return [...items.map(({ subject }: { subject: string }) => subject), ...rest];
  }
}
