import { parentPort } from 'node:worker_threads';

import { RE2JSException } from 're2js';

import { LineMatcher } from './line-matcher.ts';
import type { Matches, MatchJob, Pattern, Reply, SiftJob } from './matching.types.ts';
import { sift } from './sift.ts';

let latest: { key: string; matcher: LineMatcher } | undefined;

function matcherOf(pattern: Pattern): LineMatcher {
  const key = JSON.stringify(pattern);
  if (latest?.key !== key) latest = { key, matcher: new LineMatcher(pattern) };
  return latest.matcher;
}

function replyTo(job: SiftJob | MatchJob): Reply<boolean[] | Matches> {
  try {
    const matcher = matcherOf(job.pattern);
    return { value: 'folders' in job ? sift(job, matcher) : matcher.match(job.text, job.wanted) };
  } catch (error) {
    if (error instanceof RE2JSException) return { badPattern: error.message };
    throw error;
  }
}

parentPort?.on('message', (job: SiftJob | MatchJob) => parentPort?.postMessage(replyTo(job)));
