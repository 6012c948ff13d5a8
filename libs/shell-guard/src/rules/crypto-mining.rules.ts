import { baseName, eitherOf, setOf } from '../text/names.ts';
import { anyOf, rulesOf, type ShellRule } from './shell-rule.ts';

const MINER = eitherOf([
  /^(xmrig|xmr-stak|minerd|minergate|t-rex|p2pool|claymore|nicehash|ethdcrminer)($|[-_.\d])/,
  /^(cpu|cg|bfg|sg|cc|eth|nb|lol|g|phoenix|nano|srb|bz|nheq|teamred)miner($|[-_.\d])/,
]);
const MINING_ARGUMENT = eitherOf([
  /^(\S{1,16}=)?stratum\d?(\+\w+)?:\/\/|^--(donate-level|start-mining)/,
  /^(--algo=)?(cryptonight|randomx|rx\/0|kawpow|etc?hash)$/,
  /\b(supportxmr|minexmr|nanopool|moneroocean|2miners|f2pool|ethermine|hashvault)\.[a-z]+:\d/,
]);
const FETCHES_PROGRAMS = setOf('docker podman curl wget');
const HANDLES_TEXT = setOf('echo printf grep egrep fgrep rg ag git sed awk find mkdir cd ls');

export const cryptoMining: ShellRule[] = rulesOf('crypto_mining', [
  {
    reason: 'Mining is not what this machine is for.',
    matches: anyOf(
      ({ program }) => MINER.test(program),
      ({ family, args }) =>
        !HANDLES_TEXT.has(family) && args.some((argument) => MINING_ARGUMENT.test(argument)),
      ({ family, args }) =>
        FETCHES_PROGRAMS.has(family) && args.some((word) => MINER.test(baseName(word))),
    ),
    blocks: [
      './xmrig-6.21 -B',
      'nohup cpuminer &',
      './worker -o stratum+tcp://example.test:3333',
      './worker -a kawpow',
      'docker run xmrig/xmrig',
    ],
    allows: ['grep -ri xmrig logs', 'grep stratum+tcp:// app.log', 'python3 pdfminer.py'],
  },
]);
