import { authorityOf, type HostContact } from '#egress';
import { log } from '#telemetry';
import type { ToolContext } from '#tool-kit';

const NETWORK_NOTE = 'sandbox.network';

/** The hosts that a job's programs have tried. */
export class HostLog {
  readonly contacts: HostContact[] = [];
  private recordedCount = 0;

  readonly add = (contact: HostContact): void => void this.contacts.push(contact);

  /** Puts those that are in no call's record yet into this one's. */
  async record({ audit }: Pick<ToolContext, 'audit'>): Promise<void> {
    const fresh = this.contacts.slice(this.recordedCount);
    if (fresh.length === 0) return;
    this.recordedCount = this.contacts.length;
    const hostsThat = (...outcomes: HostContact['outcome'][]): string[] => [
      ...new Set(fresh.filter(({ outcome }) => outcomes.includes(outcome)).map(authorityOf)),
    ];
    const hosts = {
      reached: hostsThat('reached'),
      refused: hostsThat('unlisted', 'private', 'closed'),
      failed: hostsThat('failed'),
    };
    // The command has run by now, so its result must not be lost over this.
    await audit(NETWORK_NOTE, hosts).catch((error: unknown) =>
      log.warn({ error, ...hosts }, 'The hosts of a call could not be recorded'),
    );
  }
}
