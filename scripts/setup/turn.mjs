import fs from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';

const LOCK_FILE = '.setup.lock';
const WAIT_MS_MAX = 600_000;
const POLL_INTERVAL_MS = 200;

function isHeld() {
  try {
    const pid = Number(fs.readlinkSync(LOCK_FILE));
    process.kill(pid, 0);
    const stat = process.platform === 'linux' ? fs.readFileSync(`/proc/${pid}/stat`, 'utf8') : '';
    return pid !== process.pid && !/\) Z /.test(stat);
  } catch (error) {
    return error.code === 'EPERM';
  }
}

function tryToTake() {
  try {
    fs.symlinkSync(String(process.pid), LOCK_FILE);
    return true;
  } catch (error) {
    if (error.code === 'EEXIST') return false;
    throw new Error(`Set-up must write to ${process.cwd()}, and cannot (${error.code}).`);
  }
}

/** Keeps `npm start` and `npm test` in two terminals from installing over each other. */
export async function inTurn(work) {
  for (let waitedMs = 0; !tryToTake(); waitedMs += POLL_INTERVAL_MS) {
    if (waitedMs > WAIT_MS_MAX) throw new Error(`If no other set-up runs, remove ${LOCK_FILE}.`);
    if (!isHeld()) fs.rmSync(LOCK_FILE, { force: true });
    else if (waitedMs === 0) console.error(`Waiting for another set-up, which holds ${LOCK_FILE}`);
    await sleep(POLL_INTERVAL_MS);
  }
  try {
    await work();
  } finally {
    fs.rmSync(LOCK_FILE, { force: true });
  }
}
