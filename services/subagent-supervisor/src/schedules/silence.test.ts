import { expect, it } from '@jest/globals';
import { isSilent, NO_NEWS, NO_REPLY } from './silence.ts';

it.each([
  'HEARTBEAT_OK',
  ' **HEARTBEAT_OK**.\n',
  '`NO_REPLY`',
  'HEARTBEAT\\_OK ✅',
  'All well. HEARTBEAT_OK',
  'HEARTBEAT_OK, thank you very much!',
  'Sure thing! All systems normal. HEARTBEAT_OK - have a lovely day',
  "Everything's fine, nothing to report — HEARTBEAT_OK. Thanks!",
])('keeps %j from the chat', (answer) => {
  expect(isSilent(answer, [NO_NEWS, NO_REPLY])).toBe(true);
});

it.each([
  'URGENT: the backup failed, so I cannot answer HEARTBEAT_OK',
  'Disk full. HEARTBEAT_OK',
  'not HEARTBEAT_OK',
  'No response. HEARTBEAT_OK',
  'Nothing is fine. NO_REPLY',
  'HEARTBEAT_OK 备份失败',
  'HEARTBEAT_OK ❌',
  'NO_REPLY 3',
  'no_reply@example.com',
  'No reply',
  'All well.',
])('sends %j', (answer) => {
  expect(isSilent(answer, [NO_NEWS, NO_REPLY])).toBe(false);
});
