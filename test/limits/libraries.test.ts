import fs from 'node:fs';
import os from 'node:os';
import { gzipSync } from 'node:zlib';
import { afterAll } from '@jest/globals';
import { compileRule, normalise, readConfigSource, unpack } from '#config';
import { Egress } from '#egress';
import { Scrubber } from '#scrubber';
import { compileTemplate, judgeCommands, readCommandLine, renderTemplate } from '#shell-guard';
import { serve, stopServers } from '../../libs/egress/src/testing/loopback-server.ts';
import { KIB, limitsOf, list, MIB, text } from './limit.ts';

const folder = fs.mkdtempSync(`${os.tmpdir()}/toolplane-limits-`);
afterAll(() => fs.rmSync(folder, { recursive: true }));

const settled = (work: Promise<unknown>) =>
  work.then(
    () => ({}),
    (error) => ({ error }),
  );
const refusedIf = (isRefused: boolean, code: string, message = '') =>
  isRefused ? { error: { code, message } } : {};

const guard = limitsOf('shell-guard.md');
function judged(line: string) {
  const { verdict, groups, reason } = judgeCommands(readCommandLine(line));
  return refusedIf(verdict !== 'allow', groups.join(), reason);
}
guard.atMost('| 131,071 |', 131_071, /^filter_bypass/, (n) => judged(`echo ${text(n - 5)}`));
guard.atMost('`WRAPPER_DEPTH_MAX` | 3 |', 3, /^filter_bypass/, (n) =>
  judged(`${'nohup '.repeat(n)}ls`),
);
guard.atMost('100 levels of syntax', 100, /^filter_bypass/, (n) =>
  judged(`${'{ '.repeat(n)}ls${'; }'.repeat(n)}`),
);
guard.atMost('3,000 commands', 3_000, /^filter_bypass/, (n) => judged('ls\n'.repeat(n)));
// What is past these counts as unknown, and an unknown program is refused.
guard.atMost('64 values', 64, /^filter_bypass/, (n) =>
  judged(`for tool in ${list(n, (index) => `tool-${index}`).join(' ')}; do $tool; done`),
);
guard.cutAt('256 words', 256, (n) => {
  const [echo] = readCommandLine(`echo {${list(n, (index) => `w${index}`).join()}}`);
  return echo!.args.filter((word) => /^w\d+$/.test(word)).length;
});

const templates = limitsOf('custom-tools.md');
templates.atMost('16,384 characters', 16_384, /16384/, (n) =>
  compileTemplate(`echo ${text(n - 5)}`, {}),
);
templates.atMost('131,071 bytes', 131_071, /^too_large/, (n) => {
  const render = (a: string): any => renderTemplate({ script: 'ls', parameters: ['a'] }, { a });
  return render(` ${text(n - render(' ').value.command.length)}`);
});

const configuration = limitsOf('configuration.md');
configuration.atMost('A file | 8 MiB', 8 * MIB, /is over/, (n) => {
  fs.writeFileSync(`${folder}/large.yaml`, `{}\n#${text(n - 4)}`);
  return settled(readConfigSource(`${folder}/large.yaml`));
});
configuration.atMost('folders 8 deep', 8, /folders deep/, (n) => {
  fs.mkdirSync(`${folder}/${n}${'/d'.repeat(n)}`, { recursive: true });
  fs.writeFileSync(`${folder}/${n}${'/d'.repeat(n)}/a.yaml`, '{}');
  return settled(readConfigSource(`${folder}/${n}`));
});
configuration.atMost('nested 48 deep', 48, /nested more than/, (n) => {
  const nested = JSON.parse(`${'{"a":'.repeat(n - 2)}1${'}'.repeat(n - 2)}`);
  const [problem] = normalise({ settings: { exec: nested } }).problems;
  return { error: problem };
});
configuration.atMost('32 MiB unpacked', 32 * MIB, /at most/, (n) => {
  const packed = gzipSync(`{}${' '.repeat(n - 2)}`, { level: 1 }).toString('base64');
  return settled(unpack(packed));
});
configuration.atMost('4,096 characters', 4 * KIB, /longer than/, (n) =>
  compileRule(`tool == "${text(n - 10)}"`),
);

const egress = limitsOf('web.md');
afterAll(stopServers);
async function fetched(answer: Parameters<typeof serve>[0]) {
  const { url } = await serve(answer);
  return settled(new Egress({ allowPrivate: ['127.0.0.1'], environment: {} }).request(url));
}
egress.atMost('10 MiB', 10 * MIB, /^too_large/, (n) => fetched((reply) => reply.end(text(n))));
egress.atMost('10 MiB, 5', 5, /more than 5/, (left) =>
  fetched((reply) => reply.writeHead(left-- > 0 ? 302 : 200, { location: '/next' }).end()),
);
egress.atMost('Layers of compression | 2', 2, /encod|compress/, (n) => {
  const layers = list(n, () => 'gzip');
  const body = layers.reduce((inner) => gzipSync(inner), Buffer.from('a'));
  return fetched((reply) => reply.writeHead(200, { 'content-encoding': layers.join() }).end(body));
});

const scrubbing = limitsOf('scrubbing.md');
const caught = (input: string, values: string[] = []) =>
  refusedIf(new Scrubber(values).text(input).redactions === 0, 'kept');
const RANDOM = 'q7Zk2Vb9Xw4Lm8Rt3Yc6';
const HEX = '9f86d081884c7d659a2feaa0c55ad015a3bf4f1b2b0b822cd15d6c15b0f00a08';
scrubbing.atLeast('Any value of 6 characters or more', 6, /kept/, (n) =>
  caught(`a${RANDOM.slice(0, n)}b`, [RANDOM.slice(0, n)]),
);
scrubbing.atLeast('3 to 5 is replaced where it stands as a whole word', 3, /kept/, (n) =>
  caught(`a ${RANDOM.slice(0, n)} b`, [RANDOM.slice(0, n)]),
);
scrubbing.atLeast('64 digits or more', 64, /kept/, (n) => caught(HEX.slice(0, n)));
for (const [quote, length, name] of [
  ['Any literal of 3 characters or more', 3, 'password'],
  ['Any literal of 6 or more', 6, 'api_key'],
  ['16 characters or more', 16, 'key'],
  ['10 in an environment variable', 10, 'MISTRAL_KEY'],
] as const) {
  scrubbing.atLeast(quote, length, /kept/, (n) => caught(`${name}="${RANDOM.slice(0, n)}"`));
}
scrubbing.atMost('`NAME_LENGTH_MAX` | 128', 128, /kept/, (n) => {
  const { redactions } = new Scrubber().json({ [`${text(n - 9)}_password`]: 'hunter2' });
  return refusedIf(redactions === 0, 'kept');
});
