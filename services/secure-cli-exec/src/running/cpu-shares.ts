import { groupBy } from '#contracts';

/** What a claimant that is not held back may grow to by the next look, as a multiple of its use. */
const HEADROOM = 2;
/** Of a processor. Less than this keeps nobody waiting. */
const NOTABLE_CPUS = 0.02;

/**
 * Divides `capacity` by what each has used. Each may have an equal part, and whatever the others are
 * not about to use. One that is alone has all of it.
 */
function divide(capacity: number, used: readonly number[]): number[] {
  if (capacity === Infinity) return used.map(() => Infinity);
  const busy = used.filter((cpus) => cpus >= NOTABLE_CPUS).length;
  return used.map((own, index) => {
    const equal = capacity / (own >= NOTABLE_CPUS ? busy : busy + 1);
    const others = used.filter((cpus, at) => at !== index && cpus >= NOTABLE_CPUS);
    if (others.length === 0) return capacity;
    const wanted = others.reduce((sum, cpus) => sum + Math.min(cpus * HEADROOM, equal), 0);
    return Math.max(equal, capacity - wanted);
  });
}

export interface CpuUser {
  tenant: string;
  /** Commands with the same value share `cpusMax`. */
  sandbox: unknown;
  cpusMax: number;
  /** Processors that it kept busy since the last look. */
  used: number;
}

const usedBy = (users: CpuUser[]): number => users.reduce((sum, { used }) => sum + used, 0);

/** How many processors each command may keep busy: divided by tenant, then sandbox, then command. */
export function paces<User extends CpuUser>(capacity: number, users: User[]): Map<User, number> {
  const result = new Map<User, number>();
  const share = (
    cpus: number,
    groups: User[][],
    use: (group: User[], cpus: number) => void,
  ): void =>
    divide(cpus, groups.map(usedBy)).forEach((part, index) => use(groups[index] ?? [], part));

  share(capacity, [...groupBy(users, ({ tenant }) => tenant).values()], (ofTenant, tenantCpus) => {
    // A tenant that has the replica to itself is left to the kernel.
    const cpus = tenantCpus === capacity ? Infinity : tenantCpus;
    share(
      cpus,
      [...groupBy(ofTenant, ({ sandbox }) => sandbox).values()],
      (ofSandbox, sandboxCpus) => {
        const limit = Math.min(sandboxCpus, ...ofSandbox.map(({ cpusMax }) => cpusMax));
        share(
          limit,
          ofSandbox.map((user) => [user]),
          ([user], part) => user && result.set(user, part),
        );
      },
    );
  });
  return result;
}
