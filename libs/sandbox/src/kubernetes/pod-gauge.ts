import type { PodConnection } from './pod-connection.ts';

/** All commands of a pod share a reading that is younger. */
const FRESH_MS = 400;
/** For each line of input: the processes, then their kilobytes, with shared pages counted once. */
export const GAUGE_SCRIPT = `exec 2>/dev/null
while read -r line; do
  set -- /proc/[0-9]*
  count=$# sum=0
  for word in $(grep -hE '^Pss_(Anon|Shmem):' /proc/[0-9]*/smaps_rollup); do
    case $word in [0-9]*) sum=$((sum + word)) ;; esac
  done
  echo "$count $sum"
done`;

export interface Reading {
  processCount: number;
  memoryBytes: number;
}

/** Measures a pod through one lasting process, which spares the API server a request for each look. */
export class PodGauge {
  private connection?: PodConnection;
  private reading?: Promise<Reading>;

  constructor(private readonly start: () => Promise<PodConnection>) {}

  read(): Promise<Reading> {
    this.reading ??= this.measure().finally(() => {
      setTimeout(() => (this.reading = undefined), FRESH_MS).unref();
    });
    return this.reading;
  }

  private async measure(): Promise<Reading> {
    try {
      this.connection ??= await this.start();
      this.connection.stdin.write('\n');
      const [count, kilobytes] = (await this.connection.line()).split(' ').map(Number);
      return { processCount: count || 0, memoryBytes: (kilobytes || 0) * 1024 };
    } catch (error) {
      this.connection?.disconnect();
      this.connection = undefined;
      throw error;
    }
  }
}
