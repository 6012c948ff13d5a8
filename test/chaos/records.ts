import { execFile } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { promisify } from 'node:util';
import { serialize } from 'node:v8';
import { CHECKS } from './checker.ts';
import { fatesOf } from './checks/sandboxes.check.ts';
import { groupBy } from './checks/tally.ts';
import type { Cluster } from './cluster.ts';
import type { Evidence, Witnesses } from './evidence.ts';

const BREACHES_SAID_MAX = 20;

/** What a long run leaves behind, each part as soon as it is known. */
export class Records {
  private readonly folder = fs.mkdtempSync(path.join(os.tmpdir(), 'toolplane-chaos-'));

  constructor() {
    this.say(`Records go to ${this.folder}. A file named stop there ends the traffic early.`);
  }

  get isToldToStop() {
    return fs.existsSync(path.join(this.folder, 'stop'));
  }

  /** Jest would put a stack trace under each line of `console.log`. */
  say(text: string) {
    const line = `${new Date().toISOString().slice(11, 19)} ${text}\n`;
    process.stderr.write(line);
    fs.appendFileSync(path.join(this.folder, 'run.log'), line);
  }

  /** Before anything is asked of the plane, in case it cannot answer. */
  async keepWitnesses({ cluster, caller, loops, outside, faults, troubles }: Witnesses) {
    for (const trouble of troubles) this.say(`trouble: ${trouble}`);
    const { leases, finished, delivered } = loops;
    const seen = { marks: outside.marks, leases, finished, delivered };
    this.write('witnesses.v8', serialize({ calls: caller.calls, ...seen, faults, troubles }));
    this.keepLogs(cluster);
    // Copies of servers that run but are quiet, as a crash would leave them.
    const disks = Object.values(cluster.disks ?? {}).map(({ folder }) => folder);
    const archive = ['-cf', path.join(this.folder, 'disks.tar'), cluster.servers.folder, ...disks];
    await promisify(execFile)('tar', archive).catch((error: unknown) =>
      this.say(`The copy of the disks may not be whole: ${String(error).slice(0, 300)}`),
    );
  }

  keepEvidence(evidence: Evidence) {
    this.write('evidence.v8', serialize(evidence));
    this.say(summaryOf(evidence));
    for (const [promise, check] of Object.entries(CHECKS)) {
      try {
        const breaches = [...check(evidence)];
        const verdict = `${promise}: ${breaches.length} breaches`;
        this.say([verdict, ...breaches.slice(0, BREACHES_SAID_MAX)].join('\n  '));
      } catch (error) {
        this.say(`${promise}: the check itself failed with ${String(error)}`);
      }
    }
  }

  keepLogs({ members }: Cluster) {
    for (const { name, log } of members) this.write(`${name.replace(' ', '-')}.log`, log);
  }

  private write(name: string, content: string | Buffer) {
    fs.writeFileSync(path.join(this.folder, name), content);
  }
}

function summaryOf(evidence: Evidence) {
  const { calls, marks, runs, tasks, events, projections, faults } = evidence;
  const tally = (keys: string[]) =>
    [...groupBy(keys, (key) => key)].map(([key, all]) => `${all.length} ${key}`).join(', ');
  const endOf = ({ outcome, replies }: Evidence['calls'][number]) =>
    outcome.state ? (outcome.error?.code ?? 'ok') : `refused as ${replies.at(-1)!.error?.code}`;
  return [
    `${faults.length} faults: ${tally(faults.map((name) => name.replace(/ [a-z]+-.*| policy/, ' a service')))}`,
    `${calls.length} calls, sent ${calls.flatMap(({ replies }) => replies).length} times`,
    ...[...groupBy(calls, ({ scenario }) => scenario)].map(
      ([scenario, group]) => `  ${scenario}: ${tally(group.map(endOf))}`,
    ),
    `in all: ${tally(calls.map(endOf))}`,
    `background processes: ${tally(fatesOf(evidence).map(({ fate }) => fate))}`,
    `${runs.length} runs: ${tally(runs.map(({ kind, state }) => `${kind} ${state}`))}`,
    `${tasks.length} tasks: ${tally(tasks.map(({ status }) => status))}`,
    `${marks.length} side effects, ${events.length} events, ${projections.live.length} projected rows`,
  ].join('\n');
}
