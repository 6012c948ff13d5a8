import { execFileSync, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';

const BUF_FOUND_CHANGES = 100;
/**
 * Internal fields that were released as a Struct, and the message that has the same JSON, which buf
 * cannot tell. libs/contracts/src/decode.test.ts holds them to the released JSON.
 */
const TYPED_STRUCTS = [
  ['InvocationMessage', 'tool', 'ToolMessage'],
  ['InvocationMessage', 'caller', 'Caller'],
  ['ContainerFileRequest', 'caller', 'Caller'],
  ['ExecutionState', 'result', 'OutputMessage'],
  ['SnapshotReply', 'snapshot', 'SnapshotMessage'],
  ['PreviewReply', 'snapshot', 'SnapshotMessage'],
].map(
  ([message, field, type]) =>
    `with name "${field}" on message "${message}" changed type from "google.protobuf.Struct" ` +
    `to "toolplane.internal.v1.${type}".`,
);

const keepsItsJson = (line) =>
  line.startsWith('proto/toolplane/internal/') && TYPED_STRUCTS.some((end) => line.endsWith(end));

export async function findBreakingChanges() {
  const { commit } = JSON.parse(fs.readFileSync('scripts/releases.json', 'utf8')).at(-1);
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'toolplane-release-'));
  const archive = path.join(folder, 'release.tar');
  try {
    execFileSync('git', ['archive', `--output=${archive}`, commit, 'buf.yaml', 'proto']);
    const words = ['breaking', '--against', archive];
    const buf = spawnSync('node_modules/.bin/buf', words, { encoding: 'utf8' });
    if (buf.status === 0) return [];
    if (buf.status !== BUF_FOUND_CHANGES || !buf.stdout) return [`buf failed. ${buf.stderr}`];
    const changes = buf.stdout.split('\n').filter((line) => line && !keepsItsJson(line));
    if (changes.length === 0) return [];
    return [...changes, `proto/ is not compatible with the release ${commit}.`];
  } finally {
    fs.rmSync(folder, { recursive: true });
  }
}
