import { type Bus, failureOf } from '#bus';
import type { ConfigCache } from '#config-cache';
import {
  type Actor,
  Board,
  type ErasedPart,
  type Erasure,
  Fault,
  Mcp,
  PolicyErasure,
  Supervisor,
} from '#contracts';
import type { Database } from '#event-store';
import {
  type BudgetLedger,
  closeErasure,
  erasePayloads,
  eraseUsage,
  openErasure,
  type Subject,
} from '#journal';
import type { Knowledge } from '#knowledge-tools';
import type { ServiceSettings } from '#service';
import { eraseUserFiles } from '#workspace';
import type { CallOutcomes } from '../../calls/call-outcomes.ts';
import { requireId } from '../../calls/identifiers.ts';
import type { SignIns } from '../../calls/identity/sign-ins.ts';
import { endSandboxes } from './sandbox-ender.ts';

const PATIENCE = { timeoutMs: 60_000 };

/** Each erases in one place, and says how many of what it removed. */
type Steps = Record<string, () => Promise<Record<string, number | undefined>>>;

/** Erases one person everywhere. A place that fails does not keep the others from their turn. */
export class UserEraser {
  constructor(
    private readonly database: Database,
    private readonly config: ConfigCache,
    private readonly bus: Bus,
    private readonly outcomes: CallOutcomes,
    private readonly knowledge: Knowledge,
    private readonly settings: ServiceSettings,
    private readonly signIns: SignIns,
    private readonly budgets: BudgetLedger,
  ) {}

  async erase(actor: Actor, tenant: string, userId: string): Promise<Erasure> {
    requireId('user_id', userId);
    const cipher = await this.config.cipherOf(tenant);
    const opened = await openErasure(this.database, tenant, cipher, { userId, actor });
    const subject = { tenant, userId, person: cipher.person(userId), before: opened.id };

    const removed: ErasedPart[] = [];
    const failures: string[] = [];
    for (const [place, step] of Object.entries(this.steps(actor, subject))) {
      try {
        removed.push(...Object.entries(await step()).map(([what, count]) => ({ what, count })));
      } catch (error) {
        failures.push(`${place}: ${failureOf(error).message}`);
      }
    }
    const erasure = { ...opened, complete: failures.length === 0, removed };
    await closeErasure(this.database, tenant, erasure);
    if (erasure.complete) return erasure;
    const advice = 'The rest is erased. Erase again once that is mended.';
    throw new Fault('unavailable', ['The erasure is incomplete.', ...failures, advice].join('\n'));
  }

  /** Whatever is still at work for the person ends first, and what it may write to goes last. */
  private steps(actor: Actor, subject: Subject): Steps {
    const { tenant, userId } = subject;
    const user = { tenant, user_id: userId };
    return {
      'sign-ins': async () => ({ sign_ins: await this.signIns.erase(subject) }),
      journal: async () => ({
        open_calls: await this.outcomes.endBeforeErasure(subject, actor.name),
        call_payloads: await erasePayloads(this.database, subject),
      }),
      'team-board': async () => {
        const { tasks, payloads } = await this.bus.request(Board.eraseUser, user, PATIENCE);
        return { open_tasks: tasks, task_payloads: payloads };
      },
      'subagent-supervisor': async () => {
        const erased = await this.bus.request(Supervisor.eraseUser, user, PATIENCE);
        const { payloads, sessions, messages } = erased;
        return { run_and_schedule_payloads: payloads, sessions, messages };
      },
      policy: async () => {
        const erased = await this.bus.request(
          PolicyErasure.eraseUser,
          { actor, ...user },
          PATIENCE,
        );
        const { credentials, access_requests, payloads } = erased;
        return { credentials, access_requests, policy_payloads: payloads };
      },
      'mcp-manager': async () => {
        const { connections, sign_ins } = await this.bus.request(Mcp.eraseUser, user, PATIENCE);
        return { mcp_connections: connections, mcp_sign_ins: sign_ins };
      },
      knowledge: async () => {
        await this.knowledge.eraseUser(tenant, userId);
        return { knowledge: undefined };
      },
      files: async () => {
        const { naming_key } = await this.config.snapshot(tenant);
        await endSandboxes(this.bus, this.settings.workspaceRoot, naming_key, { tenant, userId });
        await eraseUserFiles(this.settings.workspaceRoot, naming_key, { tenant, userId });
        return { files: undefined };
      },
      usage: async () => {
        await this.budgets.tell(tenant);
        await eraseUsage(this.database, subject);
        return {};
      },
    };
  }
}
