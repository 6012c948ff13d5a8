import type { Span } from '../span.ts';
import { lineBefore, matchFrom, textBefore } from '../text.ts';

/** A report of two SHA-512 digests, each shown twice, fits in this. */
const REPORT_LENGTH_MAX = 640;
const DIGEST_LENGTHS = [64, 96, 128];

const COMPARISON = /assert|expect|\bwant|mismatch|\bspecified\b|\bleft:|\bright:/i;
const SIDE =
  /\b(?:actual|received|got|have|want|wanted|left|right|was|where|found|computed|calculated|specified)\W{1,16}$|assert|[!=]== ?["']$/i;
const OPERATOR_AFTER = /["'] [!=]== /y;
const DIFF_MARGIN = /^(?:E|#)?\s*[-+]\s*b?["']?$/;
const SECRET_WORD = /secret|key|token|pass(?:word|wd|phrase)|seed|\bpriv\b|credential|salt/i;
/** A test's name. `key` or `token` alone is in too many that compare digests. */
const TEST_OF_SECRET = /test\w{0,80}(?:secret|password|(?:api|private|signing|master)_?key)/i;

/** Whether hex is one side of a failed comparison, which is useless without both. */
export function isComparedDigest(text: string, { start, end }: Span): boolean {
  if (!DIGEST_LENGTHS.includes(end - start)) return false;
  const line = lineBefore(text, start, REPORT_LENGTH_MAX);
  const before = textBefore(text, start, REPORT_LENGTH_MAX);
  if (DIFF_MARGIN.test(line)) return COMPARISON.test(before) && !comparesSecrets(before);
  const isSide = SIDE.test(line) || matchFrom(OPERATOR_AFTER, text, end);
  if (!isSide || SECRET_WORD.test(line) || comparesSecrets(before)) return false;
  return COMPARISON.test(before) || COMPARISON.test(text.slice(end, end + REPORT_LENGTH_MAX));
}

const comparesSecrets = (report: string): boolean =>
  TEST_OF_SECRET.test(report) ||
  report.split('\n').some((line) => COMPARISON.test(line) && SECRET_WORD.test(line));
